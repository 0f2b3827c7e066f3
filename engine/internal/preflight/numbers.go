package preflight

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/internal/schema"
)

// SizeNumbers returns a type for each Sizable column whose own does not hold its values in a range of the source. That
// type holds those of every row.
func SizeNumbers(
	ctx context.Context, source driver.Relation, s *schema.Schema, span driver.Range,
) (map[string]driver.Type, error) {
	columns, err := doubtful(ctx, source, s, span)
	if len(columns) == 0 || err != nil {
		return nil, err
	}
	numbers, err := outgrown(ctx, source, s, columns, span)
	if len(numbers) == 0 || len(span.Bounds) == 0 || err != nil {
		return numbers, err
	}
	return outgrown(ctx, source, s, columns, driver.Range{})
}

// doubtful leaves out the columns whose values the source itself can show to fit, which spares reading them.
func doubtful(
	ctx context.Context, source driver.Relation, s *schema.Schema, span driver.Range,
) (columns []schema.Column, _ error) {
	sizable, unfit := s.Sizable(), source.Abilities().Unfit
	if unfit == nil {
		return sizable, nil
	}
	query := s.Query(span)
	query.Fields = nil
	for _, column := range sizable {
		query.Fields = append(query.Fields, fieldOf(column))
	}
	answers, err := unfit(ctx, query)
	for i, isUnfit := range answers {
		if isUnfit {
			columns = append(columns, sizable[i])
		}
	}
	return columns, err
}

// fieldOf has the column's rule only once the column exists. Until then nothing is rounded that a decimal can hold.
func fieldOf(column schema.Column) driver.Field {
	field := driver.Field{Name: column.Source.Name, Type: column.Type}
	if column.SizedBefore.Kind != "" {
		field.Inexact = column.Leeway
	}
	return field
}

// outgrown reads the columns' values as text, and counts their digits.
func outgrown(
	ctx context.Context, source driver.Relation, s *schema.Schema, columns []schema.Column, span driver.Range,
) (map[string]driver.Type, error) {
	query := s.Query(span)
	query.Fields = nil
	for _, column := range columns {
		printed := driver.Field{Name: column.Source.Name, Type: driver.Type{Kind: driver.Text}}
		query.Fields = append(query.Fields, printed)
	}
	most := make([]schema.Digits, len(columns))
	err := source.Read(ctx, query, memory.DefaultAllocator, func(rows arrow.RecordBatch) error {
		defer rows.Release()
		for i, values := range rows.Columns() {
			count(&most[i], values.(*array.String))
		}
		return nil
	})
	numbers := map[string]driver.Type{}
	for i, column := range columns {
		if fieldOf(column).Inexact.Rounds() {
			most[i].Places = 0
		}
		if chosen := s.TypeFor(column, most[i]); chosen != column.Type {
			numbers[column.Source.Name] = chosen
		}
	}
	return numbers, err
}

func count(most *schema.Digits, values *array.String) {
	for row := range values.Len() {
		if values.IsValid(row) {
			whole, places, finite := literal.Digits([]byte(values.Value(row)))
			most.Whole, most.Places = max(most.Whole, whole), max(most.Places, places)
			most.NotFinite = most.NotFinite || !finite
		}
	}
}

package sqlserver

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

// rowFormat matches a Write's fields, and then its constants, with the table's columns.
type rowFormat struct {
	names     []string
	fields    []filling
	constants []any
}

// filling is a field and the column that it goes into.
type filling struct {
	field  driver.Field
	column column
}

func newRowFormat(columns []column, write driver.Write) (*rowFormat, error) {
	format := &rowFormat{}
	for _, field := range write.Fields {
		f, err := newFilling(columns, field)
		if err != nil {
			return nil, err
		}
		format.names, format.fields = append(format.names, f.column.name), append(format.fields, f)
	}
	for _, constant := range write.Constants {
		f, err := newFilling(columns, constant.Field)
		if err != nil {
			return nil, err
		}
		value, err := f.constant(constant.Value)
		if err != nil {
			return nil, err
		}
		format.names, format.constants = append(format.names, f.column.name), append(format.constants, value)
	}
	return format, nil
}

// newFilling lets no column through whose type the encoder would guess at, or panic on.
func newFilling(columns []column, field driver.Field) (filling, error) {
	c, found := findColumn(columns, field.Name)
	takes := c.asTarget().Type
	fits := takes == field.Type || takes.Is(driver.Text) && !field.Type.Is(driver.Binary)
	if !found || c.computed || !fits || field.Raw && !c.isFiner() {
		return filling{}, &driver.Error{
			Attribute: "target_table",
			What:      fmt.Sprintf("The target has no column %q that takes %s", field.Name, field.Type),
			Fix: "If the table was changed after the plan, plan again. " +
				"Otherwise leave the column out with exclude_columns.",
		}
	}
	field.Native = c.String()
	return filling{field: field, column: c}, nil
}

func (f filling) constant(text string) (value any, err error) {
	err = sqltarget.WithConstant(driver.Constant{Field: f.field, Value: text}, func(column arrow.Array) (err error) {
		value, err = f.encoder(column)(0)
		return err
	})
	return value, err
}

// reader returns a function that puts one of the batch's rows into values, as the library takes them.
func (r *rowFormat) reader(record arrow.RecordBatch) func(values []any, row int) error {
	arrays, encoders := record.Columns(), make([]encoder, len(r.fields))
	for i, f := range r.fields {
		encoders[i] = f.encoder(arrays[i])
	}
	return func(values []any, row int) (err error) {
		for i := 0; i < len(encoders) && err == nil; i++ {
			switch f := &r.fields[i]; {
			case arrays[i].IsValid(row):
				values[i], err = encoders[i](row)
			case f.column.nullable:
				values[i] = nil
			default:
				// For a type of fixed width the library would send nothing, and shift every later value.
				err = sqltarget.Unfit(&dialect, f.field, "it is NULL, and the column is NOT NULL", "")
			}
		}
		copy(values[len(encoders):], r.constants)
		return err
	}
}

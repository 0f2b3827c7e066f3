package schema

import (
	"fmt"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// hasRoomFor reports whether the target takes a table of so many columns.
func (s *Schema) hasRoomFor(columns int) bool {
	return s.Dialect.MaxColumns == 0 || columns <= s.Dialect.MaxColumns
}

// width is how many columns the table has after the load.
func (s *Schema) width() int { return len(s.Columns) + len(s.Stamps) + len(s.Evolution.Kept) }

// scratchWidth is how many columns the widest scratch table of the table's loads has.
func (s *Schema) scratchWidth() int {
	staged := len(s.Layout().Carried())
	switch {
	case s.Table.Changes.From != "":
		return staged + len([]driver.Field{driver.OperationField, Sequence})
	case len(s.Key) > 0 && !s.KeyUnique:
		return staged + 1
	case len(s.Key) == 0 && s.Cursor != nil && s.Removal != "" && s.Strategy != plan.Replace:
		return s.width() + 1
	}
	return staged
}

// checkWidth refuses a table that the target cannot make, or could fill once and never bring up to date.
func (s *Schema) checkWidth() error {
	needed := max(s.width(), s.scratchWidth())
	if s.hasRoomFor(needed) {
		return nil
	}
	counts := []string{fmt.Sprint(len(s.Columns), " from the source")}
	if kept := len(s.Evolution.Kept); kept > 0 {
		counts = append(counts, fmt.Sprint(kept, " that the table keeps"))
	}
	for _, stamp := range s.Stamps {
		counts = append(counts, stamp.Name)
	}
	if working := needed - s.width(); working > 0 {
		counts = append(counts, fmt.Sprint(working, " more while rows are compared"))
	}
	failure := &driver.Error{
		Attribute: "exclude_columns",
		What: fmt.Sprintf("%s needs %d columns, and a table in %s can have %d",
			s.Table.Target(), needed, s.Dialect.Product, s.Dialect.MaxColumns),
		Why: "They are: " + strings.Join(counts, ", ") + ".",
		Fix: fmt.Sprintf("Leave out %d with exclude_columns, or divide the columns between two tables.",
			needed-s.Dialect.MaxColumns),
	}
	if !s.Table.NoMetadataColumns && s.hasRoomFor(len(s.Columns)+len(s.Evolution.Kept)) {
		failure.Fix += " metadata_columns = false also makes room."
	}
	return failure
}

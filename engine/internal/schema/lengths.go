package schema

import "terraform-provider-dataload/engine/driver"

// shedLengths gives text and binary columns the target's usual type, where the lengths that the source declares would
// be too wide for a row. A column that exists with its declared type keeps it.
func (s *Schema) shedLengths() error {
	if s.Adopted || s.Dialect.Overflows == nil || !s.Dialect.Overflows(Fields(s.Columns)) {
		return nil
	}
	for i, column := range s.Columns {
		existing, exists := s.existingColumn(column)
		if column.Type.Is(driver.Text, driver.Binary) && (!exists || !s.sameType(column.Field, existing)) {
			s.Columns[i].Native = ""
		}
	}
	return nil
}

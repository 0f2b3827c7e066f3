package schema

import (
	"fmt"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// AsksToSplit reports whether the settings say how to divide a read between threads.
func AsksToSplit(table plan.Table) bool {
	return table.Read.SplitColumn != "" || len(table.Partitions) > 1
}

// Parallel reports whether more than one thread may read.
func (s *Schema) Parallel() bool {
	return s.Table.Read.Threads != 1 && (!s.Source.Serial || AsksToSplit(s.Table))
}

func (s *Schema) resolveSplit() error {
	at := slices.Index(s.Source.ColumnNames(), s.Table.Read.SplitColumn)
	if at < 0 {
		return nil
	}
	s.Split = &s.Source.Columns[at]
	if s.Split.Order != driver.ByValue || s.Split.Type.Is(driver.Text, driver.UUID) {
		return &driver.Error{
			Attribute: "read.split_column",
			What: fmt.Sprintf("Column %q, of type %s, cannot be divided into ranges", s.Split.Name,
				s.Split.Native),
			Fix: "Choose an integer, decimal, date or timestamp column whose values do not change, " +
				"such as the key.",
		}
	}
	return nil
}

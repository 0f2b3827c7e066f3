package changes

import (
	"fmt"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/suggest"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

// tableColumns is how a change table's columns serve a table's. It reaches no database.
type tableColumns struct {
	order *schema.Cursor
	// lookup is nil when the change table has every value that is loaded.
	lookup *plan.Lookup
	// retyped are the key's columns that it has as another type.
	retyped []string
}

// matchColumns checks a change table's columns against those that are loaded.
func matchColumns(s *schema.Schema, log driver.Description) (matched tableColumns, err error) {
	changes, columns := s.Table.Changes, map[string]driver.Column{}
	for _, column := range log.Columns {
		columns[column.Name] = column
	}
	for _, name := range append([]string{changes.OrderColumn, changes.OperationColumn}, s.KeyNames()...) {
		if _, found := columns[name]; !found {
			return matched, &driver.Error{
				Attribute: "changes",
				What:      fmt.Sprintf("The change table %s has no column %q", changes.Table, name),
				Why:       "It needs order_column, operation_column, and the key's columns under their own names.",
				Fix:       suggest.Hint(name, log.ColumnNames()),
			}
		}
	}
	for _, column := range s.Columns {
		if err := matched.match(s, column, columns); err != nil {
			return matched, err
		}
	}
	if matched.lookup == nil && s.Table.Filter != "" {
		matched.lookup = &plan.Lookup{Filtered: true}
	}
	order := columns[changes.OrderColumn]
	if order.Order != driver.ByValue || order.Type.Is(driver.Text, driver.UUID) {
		return matched, &driver.Error{
			Attribute: "changes",
			What:      fmt.Sprintf("Column %q, of type %s, cannot put changes in order", order.Name, order.Native),
			Fix:       "Choose an integer, decimal or timestamp column that grows with each change.",
		}
	}
	matched.order, err = schema.OrderCursor(order, s.Table)
	return matched, err
}

func (m *tableColumns) match(s *schema.Schema, column schema.Column, columns map[string]driver.Column) error {
	changes, name := s.Table.Changes, column.Source.Name
	own, found := columns[name]
	steers := name == changes.OrderColumn || name == changes.OperationColumn
	alike := found && !steers && own.Native == column.Source.Native
	switch isKey := slices.Contains(s.KeyNames(), name); {
	case isKey && (steers || !schema.ReadsAs(own.Type, column.Type)):
		return &driver.Error{
			Attribute: "changes",
			What: fmt.Sprintf("Column %q of the change table %s is not the changed row's key",
				name, changes.Table),
			Fix: fmt.Sprintf("Give the change table a column %q of type %s for the key, "+
				"and other names for its order and its operation.", name, column.Source.Native),
		}
	case alike:
	case isKey:
		m.retyped = append(m.retyped, name)
	case m.lookup == nil:
		m.lookup = &plan.Lookup{Column: name, Type: column.Source.Native}
	}
	return nil
}

// from is the lowest order value that a load reads when it goes on from a position.
func (m tableColumns) from(position string) string {
	if position == "" || m.order.Lookback.IsZero() {
		return position
	}
	return m.order.Lookback.Before(m.order.Source.Type, position)
}

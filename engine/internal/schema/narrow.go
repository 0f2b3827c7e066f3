package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// NarrowColumn is one that cannot be widened, since a user's view uses it.
type NarrowColumn struct {
	Column driver.TargetColumn
	View   driver.Name
	// Wider is the type that it would have been given.
	Wider string
}

// Widenings are the changes that only the source asks for, and that a column can do without while its values fit.
func (s *Schema) Widenings() (changes []ColumnChange) {
	for _, change := range s.Evolution.Changes {
		at := slices.IndexFunc(s.Columns, func(column Column) bool { return column.Name == change.Effect.Column })
		if change.Effect.Kind != plan.WidenColumn || at < 0 || s.Columns[at].Pinned || s.Columns[at].resized() {
			continue
		}
		existing, exists := s.Dialect.FindColumn(s.Existing.Columns, change.Effect.Column)
		recorded, _ := s.recordOf(existing.Name)
		if exists && !recorded.Pinned && existing.Type.Kind != "" && loadsAs(s.Columns[at].Source, existing.Type) {
			changes = append(changes, change)
		}
	}
	return changes
}

func (s *Schema) narrow(name string) (NarrowColumn, bool) {
	at := slices.IndexFunc(s.Narrow, func(narrow NarrowColumn) bool { return s.sameName(narrow.Column.Name, name) })
	if at < 0 {
		return NarrowColumn{}, false
	}
	return s.Narrow[at], true
}

// IsNarrow reports whether a loaded column keeps a type that may not hold its values.
func (s *Schema) IsNarrow(column Column) bool {
	_, kept := s.narrow(column.Name)
	return kept
}

func (s *Schema) keepNarrow(column *Column) {
	if narrow, kept := s.narrow(column.Name); kept {
		s.conform(column, narrow.Column)
	}
}

// Outgrown explains an error that is about a value which no longer fits a narrow column. For any other it returns nil.
func (s *Schema) Outgrown(err error) error {
	failure, explained := errors.AsType[*driver.Error](err)
	if !explained || failure.Column == "" {
		return nil
	}
	name := failure.Column
	if column, loaded := s.Loaded(name); loaded && s.IsNarrow(column) {
		name = column.Name
	}
	narrow, kept := s.narrow(name)
	if !kept {
		return nil
	}
	return &driver.Error{
		Attribute: "table",
		What: fmt.Sprintf("Column %q of %s must be widened to %s, and the view %s uses it", narrow.Column.Name,
			s.Existing.Name, narrow.Wider, narrow.View),
		Why: strings.TrimSpace(fmt.Sprintf("A value no longer fits %s. %s", narrow.Column.Native, failure.Why)),
		Fix: "Drop the view, apply, and make the view again. A load never drops or remakes a view.",
	}
}

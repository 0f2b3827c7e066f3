package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/cursor"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/plan"
)

// Cursor is the column that grows, with the settings that are values or spans of it. Values
// are normalized, and of the source's type.
type Cursor struct {
	Column
	// TargetOrders is set when the target sorts the column as the source does.
	TargetOrders     bool
	Start            string
	Backfill         plan.Backfill
	Lookback, Window cursor.Span

	tick time.Duration
	// lookbackText is the Lookback as the table or its source has it.
	lookbackText string
}

// Accepts reports whether a value is empty or of the cursor's type.
func (c *Cursor) Accepts(value string) bool {
	_, err := cursor.Normalize(c.Source.Type, value)
	return value == "" || err == nil
}

// Before reports whether a is lower than b. It never holds for collated values.
func (c *Cursor) Before(a, b string) bool {
	return c.Source.Order == driver.ByValue && cursor.Compare(c.Source.Type, a, b) < 0
}

func (s *Schema) resolveCursor() error {
	t := s.Table
	if t.CursorColumn == "" {
		return nil
	}
	columns, err := s.loadedAll("cursor_column", []string{t.CursorColumn})
	if err != nil {
		return err
	}
	if s.Rules.CursorRanks {
		return s.rankBy(columns[0])
	}
	c := &Cursor{Column: columns[0]}
	if c.Source.Order == driver.Unordered {
		return &driver.Error{
			Attribute: "cursor_column",
			What:      fmt.Sprintf("Column %q, of type %s, cannot be a cursor", c.Source.Name, c.Source.Native),
			Fix: "Choose an integer, decimal, date, timestamp, UUID or text column that grows as " +
				"rows are added or changed.",
		}
	}
	c.TargetOrders = c.Source.Order == driver.ByValue && sortsAlike(c.Source.Type, c.Type) && s.sorts(c.Type) &&
		c.Leeway == nil
	c.tick = s.Dialect.Tick
	s.Cursor = c
	if err := cmp.Or(
		c.value("cursor_start", t.CursorStart, &c.Start),
		c.value("backfill.start", t.Backfill.Start, &c.Backfill.Start),
		c.value("backfill.end", t.Backfill.End, &c.Backfill.End),
		c.resolveLookback(t, s.Strategy != plan.Replace),
		c.span("batch_size", t.BatchSize, &c.Window),
	); err != nil {
		return err
	}
	return s.checkCursorUse()
}

func (s *Schema) rankBy(column Column) error {
	t := column.Type
	if !t.IsExactNumber() && !t.IsMoment() && !t.Is(driver.Text) || !s.sorts(t) {
		return &driver.Error{
			Attribute: "cursor_column",
			What: fmt.Sprintf("Column %q, of type %s, cannot be a cursor in %s", column.Source.Name, t,
				s.Dialect.Product),
			Fix: "Choose a column that it sorts by value, such as an integer, a date or a timestamp. " +
				"Or remove cursor_column and set write_strategy: files need no cursor.",
		}
	}
	s.Ranking = &column
	return nil
}

// OrderCursor makes a cursor of a column that is not loaded, with a lookback in its unit.
func OrderCursor(column driver.Column, table plan.Table) (*Cursor, error) {
	c := &Cursor{Column: Column{Source: column}}
	return c, c.resolveLookback(table, true)
}

// resolveLookback takes the table's own, or else its source's if it inherits that and the unit suits the cursor.
func (c *Cursor) resolveLookback(table plan.Table, inherits bool) error {
	if table.Lookback != "" || !inherits {
		c.lookbackText = table.Lookback
		return c.span("lookback", table.Lookback, &c.Lookback)
	}
	var inherited cursor.Span
	if c.span("lookback", table.Source.Lookback, &inherited) == nil {
		c.Lookback, c.lookbackText = inherited, table.Source.Lookback
	}
	return nil
}

// sorts reports whether the target can sort a type by value. It sorts UUIDs as their text.
func (s *Schema) sorts(t driver.Type) bool {
	if t.Is(driver.Text, driver.UUID) {
		return s.Dialect.Bytewise != nil
	}
	return s.Dialect.Misorders == nil || !s.Dialect.Misorders(t)
}

var (
	errTooManyPlaces = errors.New("it has more decimal places than the column")
	odbcEscape       = regexp.MustCompile(`(?i)^\s*\{\s*(?:ts|d)\s*'(.*)'\s*\}\s*$`)
)

func (c *Cursor) tooFine(value string) bool {
	if c.TargetOrders && c.tick > 0 && c.Type.Is(driver.Timestamp, driver.Timestamptz) {
		micros, err := literal.ParseMoment(c.Source.Type.Kind, []byte(value))
		return err == nil && micros%c.tick.Microseconds() != 0
	}
	return c.TargetOrders && c.Type.IsExactNumber() && cursor.Places(value) > c.Type.Scale
}

func (c *Cursor) spanTooFine(span cursor.Span, text string) bool {
	if c.Source.Type.IsMoment() {
		text = span.Before(c.Source.Type, literal.FormatMoment(c.Source.Type.Kind, 0))
	}
	return c.tooFine(text)
}

func (c *Cursor) value(attribute, text string, normalized *string) (err error) {
	if text == "" {
		return nil
	}
	plain := text
	if match := odbcEscape.FindStringSubmatch(text); match != nil && c.Source.Type.IsMoment() {
		plain = match[1]
	}
	if *normalized, err = cursor.Normalize(c.Source.Type, plain); err == nil && c.tooFine(*normalized) {
		err = errTooManyPlaces
	}
	return c.refuse(attribute, text, err, map[driver.Kind]string{
		driver.Date:        `Write a date, such as "2026-03-01".`,
		driver.Timestamp:   `Write a time with no zone, such as "2026-03-01 08:00:00".`,
		driver.Timestamptz: `Write a time, such as "2026-03-01 08:00:00+00". With no zone it is in UTC.`,
		driver.UUID:        `Write a UUID, such as "019ca8b0-0000-7000-8000-000000000000".`,
	})
}

func (c *Cursor) span(attribute, text string, span *cursor.Span) (err error) {
	if text == "" {
		return nil
	}
	if *span, err = cursor.SpanOf(c.Source.Type, text); err == nil && c.spanTooFine(*span, text) {
		err = errTooManyPlaces
	}
	const lengthOfTime = `Write a length of time, such as "2h" or "7d".`
	remove := "Remove " + attribute + ", or choose a cursor that is a number or a time."
	return c.refuse(attribute, text, err, map[driver.Kind]string{
		driver.Date:        `Write a number of days, such as "7d".`,
		driver.Timestamp:   lengthOfTime,
		driver.Timestamptz: lengthOfTime,
		driver.Text:        remove,
		driver.UUID:        remove,
	})
}

func (c *Cursor) refuse(attribute, text string, reason error, fixes map[driver.Kind]string) error {
	if reason == nil {
		return nil
	}
	return &driver.Error{
		Attribute: attribute,
		What:      fmt.Sprintf("%s does not suit the cursor %q", attribute, c.Source.Name),
		Why:       fmt.Sprintf("The cursor is of type %s, and %q does not fit: %v.", c.Source.Native, text, reason),
		Fix:       cmp.Or(fixes[c.Source.Type.Kind], `Write a plain number, such as "5000".`),
	}
}

func (s *Schema) checkCursorUse() error {
	c, backfills := s.Cursor, s.Cursor.Backfill != plan.Backfill{}
	unordered := fmt.Sprintf("%s cannot sort %q as the source does, "+
		"so it cannot tell which of its rows lie in a range.", s.Dialect.Product, c.Source.Name)
	switch {
	case s.Strategy == plan.Replace && (backfills || !c.Lookback.IsZero() || !c.Window.IsZero()):
		return &driver.Error{
			Attribute: "write_strategy",
			What:      "replace takes no lookback, batch_size or backfill",
			Why:       "It reads everything and commits once.",
			Fix:       "Remove them, or choose another write_strategy.",
		}
	case backfills && (c.Backfill.End == c.Backfill.Start || c.Before(c.Backfill.End, c.Backfill.Start)):
		return &driver.Error{
			Attribute: "backfill",
			What:      "The backfill does not end after it starts",
			Fix:       fmt.Sprintf("Set end to a value above %s. The end itself is excluded.", c.Backfill.Start),
		}
	case s.Strategy == plan.DeleteInsert && !c.TargetOrders:
		return &driver.Error{
			Attribute: "cursor_column", What: "delete_insert cannot use this cursor", Why: unordered,
			Fix: `Set unique_key to merge instead, or use write_strategy = "append".`,
		}
	case backfills && !c.TargetOrders && !s.KeyUnique:
		return &driver.Error{
			Attribute: "backfill", What: "A backfill cannot use this cursor", Why: unordered,
			Fix: "Set rebuild_trigger to a new value to load the table again.",
		}
	}
	return nil
}

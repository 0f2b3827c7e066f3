//go:build cgo

package duckdb

import (
	"cmp"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// wordDigits is the most that a decimal of 64 bits has.
const wordDigits = 18

// column is one of a source's.
type column struct {
	driver.Column
	nativeType
	// reference names it in a statement.
	reference       string
	notNull, nested bool
}

func newColumn(found described, layout *cells, reference string) *column {
	c := &column{nativeType: parseNative(found.native), reference: reference, nested: len(layout.children) > 0}
	c.Column = driver.Column{
		Name: found.name, Native: found.native, Type: cmp.Or(c.portable, driver.Type{Kind: driver.Text}),
	}
	if family, _, found := strings.Cut(c.Native, "("); found && !listSuffix.MatchString(c.Native) {
		c.Aliases = []string{family}
	}
	if c.portable.Kind != "" {
		c.Aliases = append(c.Aliases, portableAliases(c.Native, c.portable)...)
	}
	// An enum is loaded as text, so that a new label is no change of type.
	if !c.enum && !layout.opaque {
		c.Declared, c.Raw = c.Native, c.overflows || c.Native != typeName(c.Type)
	}
	if c.portable.IsExactNumber() || c.portable.IsMoment() || c.portable.Is(driver.UUID) || c.Native == "VARCHAR" {
		c.Order = driver.ByValue
	}
	return c
}

// portableAliases lets type_overrides say text for VARCHAR, as DuckDB's own SQL may.
func portableAliases(native string, portable driver.Type) []string {
	if native != typeName(portable) {
		return nil
	}
	return []string{portable.String()}
}

// expression selects the column for a field.
func (c *column) expression(field driver.Field) (string, form) {
	from, to := c.portable.Element(), field.Type.Element()
	widened := from.Is(driver.Smallint) && to.Is(driver.Integer) ||
		from.Is(driver.Smallint, driver.Integer) && to.Is(driver.Bigint) ||
		from.Is(driver.Real) && to.Is(driver.Double)
	switch {
	case field.Raw:
		return c.reference, undecoded
	case c.nested && field.Type.Is(driver.JSON):
		return cast("to_json("+c.reference+")", "VARCHAR"), printed
	// An interval is checked as it is decoded.
	case c.portable.List == field.Type.List && (from == to || widened) && (!c.overflows || from.Is(driver.Interval)):
		// Below a word's digits, DuckDB would store a decimal in one of two more widths.
		field.Type.Precision = max(field.Type.Precision, wordDigits)
		return cast(c.reference, typeName(field.Type)), typed
	default:
		return cast(c.reference, typeName(driver.Type{Kind: driver.Text, List: field.Type.List})), printed
	}
}

package target

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// quoted is the literal of a type that the database reads from bare text.
const quoted = "'@'"

// home is the column type that holds a portable type.
type home struct {
	// name declares it. In a decimal's, and its literal, %d,%d stands for the digits.
	name string
	// literal writes a printed value and printed an expression of the type as text. Each is a template for
	// sqltext.Fill.
	literal, printed string
	// bound is the type of its parameters. With none they are text, which the database converts.
	bound api.SQLType
}

// types are a dialect's columns.
type types struct {
	// homes lacks the kinds that are stored as text.
	homes map[driver.Kind]home
	// readsAs has the portable type of each type name in the catalog, in lower case and with no arguments.
	readsAs map[string]driver.Kind
	// mostScale is set where a decimal cannot have all its digits after the point.
	mostScale int
	// casts has a template for each widening that CAST does not do, by the kind that it leads to.
	casts map[driver.Kind]string
}

// homeOf returns how a type is stored, and false if that is as text.
func (d *types) homeOf(t driver.Type) (home, bool) {
	found, has := d.homes[t.Kind]
	if !has || t.List || t.Is(driver.Text) || t.Scale > cmp.Or(d.mostScale, driver.MaxPrecision) {
		return d.homes[driver.Text], false
	}
	if t.Is(driver.Decimal) {
		digits := fmt.Sprintf("%d,%d", t.Precision, t.Scale)
		found.name, found.literal = strings.Replace(found.name, "%d,%d", digits, 1),
			strings.Replace(found.literal, "%d,%d", digits, 1)
	}
	return found, true
}

// isText reports whether values of the type are stored as their text.
func (d *dialect) isText(t driver.Type) bool {
	_, native := d.homeOf(t)
	return !native || t.Is(driver.Decimal) && d.decimalsAreText
}

func (d *types) typeName(t driver.Type) string {
	found, _ := d.homeOf(t)
	return found.name
}

func (d *types) printed(t driver.Type, expression string) string {
	found, _ := d.homeOf(t)
	return sqltext.Fill(cmp.Or(found.printed, "CAST(@ AS "+d.homes[driver.Text].name+")"), expression)
}

func (d *dialect) cast(expression string, from driver.Type, to driver.Field) string {
	if to.Type.Is(driver.Text) {
		return d.rules.Text(from, expression)
	}
	if template, has := d.casts[to.Type.Kind]; has {
		return sqltext.Fill(template, expression)
	}
	return "CAST(" + expression + " AS " + d.rules.ColumnType(to) + ")"
}

// literal cuts a time to the database's step. Only the engine's own can be finer.
func (d *dialect) literal(t driver.Type, value string) string {
	if d.isText(t) {
		return d.quoteText(value)
	}
	if t.IsMoment() {
		micros, err := literal.ParseMoment(t.Kind, []byte(value))
		if err != nil {
			return d.quoteText(value)
		}
		if !d.holdsAnyYear {
			micros = max(micros, firstMicros) // a bound below every value
		}
		micros = time.UnixMicro(micros).Truncate(d.rules.Tick).UnixMicro()
		if value = string(literal.AppendTimestamp(nil, micros)); t.Is(driver.Date) {
			value = literal.FormatMoment(driver.Date, micros)
		}
	}
	found, _ := d.homeOf(t)
	return sqltext.Fill(found.literal, value)
}

// describe gives no portable type to a column that the dialect does not know.
func (d *dialect) describe(column *driver.TargetColumn) {
	const microDigits = 6
	declared := sqltext.ParseType(column.Native)
	kind, size, scale := d.readsAs[strings.ToLower(declared.Bare)], declared.Size, declared.Scale
	switch column.Type.Kind = kind; {
	case kind == driver.Decimal && !declared.Sized:
		column.Type, column.AnyDecimal = driver.WidestDecimal(driver.UsualScale), true
	case kind == driver.Decimal && size <= driver.MaxPrecision && scale <= size:
		column.Type.Precision, column.Type.Scale = size, scale
	case kind == driver.Decimal || kind == driver.Interval && declared.Sized:
		column.Type.Kind = ""
	case column.Type.Is(driver.Text, driver.Binary):
		column.MaxLength = size
	case declared.Sized && size < microDigits && column.Type.Is(driver.Time, driver.Timestamp, driver.Timestamptz):
		column.Tick = time.Duration(math.Pow10(microDigits-size)) * time.Microsecond
	}
}

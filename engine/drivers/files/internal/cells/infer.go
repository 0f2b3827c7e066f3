package cells

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// usualWholeDigits leaves room for later values, and keeps two places within 64 bits.
const usualWholeDigits = 16

var textType = driver.Type{Kind: driver.Text}

// Column is what was inferred about a column's values.
type Column struct {
	Type driver.Type
	// Style is a number's decimal separator or a moment's format. It is empty for the plain one.
	Style string
	// Earlier is the style that it had before its values came plain.
	Earlier string
	// BesideCommas is set when some column of the same files has a decimal comma.
	BesideCommas bool
	// Blank is set while no value has been seen.
	Blank bool
	// Doubt is set, and the Type is text, when the values can be read in two ways.
	Doubt *Doubt
	// Misfit is a sampled value that the Type, which may no longer change, does not hold.
	Misfit Example
	// Stray is the one sampled value that has made text of numbers.
	Stray Example
}

// Doubt is an ambiguous value.
type Doubt struct {
	Example
	// Option is the csv setting that would resolve it, as one of the Choices.
	Option  string   `json:"option"`
	Choices []string `json:"choices"`
}

// Native describes the column for a plan.
func (c Column) Native() string {
	switch {
	case c.Style == "" || c.Style == "." || c.Type.Is(driver.Bigint):
		return c.Type.String()
	case c.Style == ",":
		return c.Type.String() + " with a decimal comma"
	default:
		return c.Type.String() + " as " + c.Style
	}
}

// Infer chooses a column's type from the evidence. It keeps the type that the column was given before, widening a
// number, as long as the values allow it. With fixed set, it keeps it even when they do not.
func (e *Evidence) Infer(was *Column, fixed bool) Column {
	if was == nil || was.Doubt != nil || was.Blank && !fixed {
		return e.afresh(e.alive)
	}
	kept := Column{Type: was.Type, Style: was.Style, Earlier: was.Earlier}
	if e.first.Value == "" || was.Type == textType {
		return kept
	}
	family := slices.DeleteFunc(slices.Clone(e.alive), func(c candidate) bool { return c.kind != e.priorFamily })
	// A setting wins over an earlier guess. One guess never gives way to another.
	guess := cmp.Or(was.Style, was.Earlier)
	same := slices.IndexFunc(family, func(c candidate) bool {
		return c.style == was.Style || c.style != "" && (!c.guessed || c.style == guess)
	})
	anew := e.afresh(family)
	if guess == "" && was.Type.Scale > 0 && anew.Style == "," {
		guess = "."
	}
	// A file that is divided at commas may well come from elsewhere.
	foreign := same >= 0 && family[same].guessed && e.listLike && anew.Doubt != nil
	switch {
	case same >= 0 && e.contradicts(family[same]):
		kept.Doubt = e.separatorDoubt()
		return kept
	case same >= 0 && !foreign:
		return widened(kept, family[same])
	case anew.Doubt != nil && (guess == "" || same >= 0):
		kept.Doubt = anew.Doubt
		return kept
	case anew.Type != textType && (guess == "" || anew.Style == ""):
		kept.Earlier = guess
		at := slices.IndexFunc(family, func(c candidate) bool { return c.style == anew.Style })
		return widened(kept, family[at])
	case fixed:
		kept.Misfit = e.misfit
		return kept
	}
	return e.afresh(e.alive)
}

func widened(column Column, by candidate) Column {
	if column.Style = by.style; by.kind != driver.Decimal {
		return column
	}
	whole, places := column.Type.Precision-column.Type.Scale, column.Type.Scale
	if column.Type.Is(driver.Bigint) {
		if by.places == 0 && !by.huge {
			return column
		}
		whole = len("9223372036854775807")
	}
	if by.whole > whole {
		whole = driver.MaxPrecision - max(places, by.places)
	}
	if places = max(places, by.places); whole+places <= driver.MaxPrecision &&
		whole >= column.Type.Precision-column.Type.Scale {
		column.Type = driver.Type{Kind: driver.Decimal, Precision: whole + places, Scale: places}
	}
	return column
}

func (e *Evidence) afresh(alive []candidate) Column {
	if len(alive) == 0 {
		return Column{Type: textType, Blank: e.first.Value == "", Stray: e.strays.lone()}
	}
	best := alive[0]
	column := Column{Type: driver.Type{Kind: best.kind}, Style: best.style}
	switch {
	case best.kind == driver.Boolean && len(e.first.Value) == 1 && !e.varied,
		best.kind != driver.Boolean && best.kind != driver.UUID && !e.digits:
		return Column{Type: textType}
	case best.kind == driver.Decimal || best.kind == driver.Double:
		return e.number(alive)
	case !best.guessed:
		return column
	}
	var choices []string
	for _, c := range alive {
		if c.kind == best.kind && strings.Contains(c.style, "%m") == strings.Contains(best.style, "%m") {
			choices = append(choices, c.style)
		}
	}
	if strings.Contains(best.style, "%y") || len(choices) > 1 && strings.Contains(best.style, "%m") {
		return Column{Type: textType, Doubt: &Doubt{Example: e.first, Option: "date_format", Choices: choices}}
	}
	return column
}

func (e *Evidence) number(alive []candidate) Column {
	// Where only a float holds them as plain numbers, that still comes before a guess.
	best := alive[max(0, slices.IndexFunc(alive, func(c candidate) bool { return !c.guessed }))]
	rivals := len(alive) > 1 && alive[1].kind == best.kind
	unsure := rivals || best.style == "," && (best.bareGroups || e.listLike && !best.fullGroups) ||
		best.style == "." && best.places == 0
	if at := slices.IndexFunc(alive, e.confirms); best.guessed && at >= 0 {
		best, unsure = alive[at], false
	}
	// Telephone numbers have spaces too, so these need a fraction, or a file of the kind that groups with spaces.
	spacesGroup := best.places > 0 || best.short && (e.separator == "," || e.rules.csv.DecimalSeparator != "")
	switch {
	case best.guessed && !strings.Contains(e.marked.Value, ","):
		return Column{Type: textType}
	case best.spaced && !spacesGroup:
		return Column{Type: textType, Stray: e.strays.lone()}
	case best.guessed && unsure:
		return Column{Type: textType, Doubt: e.separatorDoubt()}
	case best.kind == driver.Double && best.places == 0 && best.whole > driver.MaxPrecision:
		return Column{Type: textType}
	case best.kind == driver.Double:
		return Column{Type: driver.Type{Kind: driver.Double}, Style: best.style}
	}
	return Column{Type: exactType(best), Style: best.style}
}

func (e *Evidence) separatorDoubt() *Doubt {
	return &Doubt{Example: e.marked, Option: "decimal_separator", Choices: []string{".", ","}}
}

// BesideDecimalCommas doubts a column such as 1.234, in files where another has a decimal comma.
func (e *Evidence) BesideDecimalCommas(column Column) Column {
	if column.Style == "" && column.Type.Is(driver.Decimal) &&
		slices.ContainsFunc(e.alive, func(c candidate) bool { return c.style == "," && c.bareGroups }) {
		column.Doubt = e.separatorDoubt()
	}
	return column
}

func exactType(c candidate) driver.Type {
	if c.places == 0 && !c.huge {
		return driver.Type{Kind: driver.Bigint}
	}
	precision := min(usualWholeDigits+c.places, driver.MaxPrecision)
	if c.whole > usualWholeDigits-2 {
		precision = driver.MaxPrecision
	}
	return driver.Type{Kind: driver.Decimal, Precision: precision, Scale: c.places}
}

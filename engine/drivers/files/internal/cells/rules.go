// Package cells infers the types of a file's columns from their text, and converts that text exactly.
package cells

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// reading is one way to understand a column's text.
type reading struct {
	// kind is Decimal for every exact number.
	kind driver.Kind
	// style is a number's decimal separator, or a moment's format. It is empty for the plain one.
	style  string
	moment momentFormat
	// guessed is set when no setting named the style.
	guessed bool
}

// guessedDates are tried where no format is set. Those with %y are only there to be asked about.
var guessedDates = []string{
	"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%Y-%m-%d",
	"%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y",
}

// Rules are the csv settings that bear on values.
type Rules struct {
	csv driver.CSV
	// readings are in the order of preference.
	readings []reading
}

// NewRules checks the settings.
func NewRules(csv driver.CSV) (*Rules, error) {
	if err := cmp.Or(checkFormat("csv.date_format", csv.DateFormat),
		checkFormat("csv.timestamp_format", csv.TimestampFormat)); err != nil {
		return nil, err
	}
	r := &Rules{csv: csv}
	r.addMoments(csv.DateFormat, false, driver.Date)
	r.addMoments(csv.TimestampFormat, false, driver.Timestamp, driver.Timestamptz)
	r.addMoments(csv.DateFormat, false, driver.Timestamp)
	for _, kind := range []driver.Kind{
		driver.Boolean, driver.UUID, driver.Time, driver.Date, driver.Timestamp, driver.Timestamptz,
	} {
		r.readings = append(r.readings, reading{kind: kind})
	}
	for _, kind := range []driver.Kind{driver.Decimal, driver.Double} {
		r.readings = append(r.readings, reading{kind: kind, style: csv.DecimalSeparator})
		if csv.DecimalSeparator == "" {
			r.readings = append(r.readings, reading{kind: kind, style: ",", guessed: true}, reading{
				kind: kind, style: ".", guessed: true,
			})
		}
	}
	for _, kind := range []driver.Kind{driver.Date, driver.Timestamp} {
		for _, format := range guessedDates {
			if csv.DateFormat == "" && (csv.TimestampFormat == "" || kind == driver.Date) {
				r.addMoments(format, true, kind)
			}
		}
	}
	return r, nil
}

func (r *Rules) addMoments(format string, guessed bool, kinds ...driver.Kind) {
	for _, kind := range kinds {
		if format != "" {
			r.readings = append(r.readings, reading{
				kind: kind, style: format, moment: newMomentFormat(format), guessed: guessed,
			})
		}
	}
}

// isNull holds for a field that is NULL in a column of any type but text.
func (r *Rules) isNull(trimmed string) bool {
	return trimmed == "" || isNullMarker(trimmed) || slices.Contains(r.csv.NullStrings, trimmed)
}

// NullRule tells a reviewer of isNullMarker. It holds whether or not a sample has met one.
const NullRule = `NA, N/A, #N/A, NULL and \N are NULL except in text`

// isNullMarker knows how R, spreadsheets and databases write a missing value.
func isNullMarker(text string) bool {
	switch text {
	case "NA", "N/A", "#N/A", "NULL", `\N`:
		return true
	}
	return false
}

func readBoolean(text string, chosen bool) (value, ok bool) {
	switch {
	case text == "t" || text == "f":
		return text == "t", true
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return len(text) == len("true"), true
	case !chosen:
		return false, false
	}
	at := slices.Index([]string{"1", "0", "t", "f", "y", "n", "yes", "no", "on", "off"}, strings.ToLower(text))
	return at%2 == 0, at >= 0
}

// familyOf is the kind of the readings that give a type.
func familyOf(t driver.Type) driver.Kind {
	switch {
	case t.IsExactNumber():
		return driver.Decimal
	case t.Is(driver.Real):
		return driver.Double
	}
	return t.Kind
}

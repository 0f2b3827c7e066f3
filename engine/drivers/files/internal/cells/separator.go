package cells

import (
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// ShareSeparator tells the columns of one file the decimal separator that some of them show, unless they disagree.
func ShareSeparator(columns []*Evidence) {
	shown := map[string]bool{}
	for _, e := range columns {
		shown[e.shownSeparator()] = true
	}
	for _, e := range columns {
		switch {
		case shown["."] && !shown[","]:
			e.separator = "."
		case shown[","] && !shown["."]:
			e.separator = ","
		}
	}
}

// shownSeparator is that of a column of fractions that can be read in only one way, as 19.90 can and 1.990 cannot.
func (e *Evidence) shownSeparator() string {
	column := e.afresh(e.alive)
	if !column.Type.Is(driver.Decimal, driver.Double) || e.alive[0].places == 0 {
		return ""
	}
	switch {
	case column.Style == ",":
		return ","
	case slices.ContainsFunc(e.alive, func(c candidate) bool { return c.style == "," }):
		return ""
	}
	return "."
}

func (e *Evidence) needsSeparator() bool {
	return strings.Contains(e.marked.Value, ",") ||
		slices.ContainsFunc(e.alive, func(c candidate) bool { return c.spaced })
}

// addSeparator keeps a separator only if every file that needs one shows it. One file does not speak for another.
func (e *Evidence) addSeparator(later *Evidence) {
	switch {
	case !later.needsSeparator():
	case !e.needsSeparator():
		e.separator = later.separator
	case e.separator != later.separator:
		e.separator = ""
	}
}

// confirms reports whether the file's other columns bear a guess out.
func (e *Evidence) confirms(c candidate) bool {
	if !c.guessed || c.style != e.separator {
		return false
	}
	if c.style == "," {
		return !c.bareGroups
	}
	return c.unlikeList
}

// contradicts reports whether the file's other columns give this one's commas another meaning than a guess does.
func (e *Evidence) contradicts(c candidate) bool {
	return c.guessed && (c.style == "." || c.style == ",") && e.separator != "" && e.separator != c.style &&
		strings.Contains(e.marked.Value, ",")
}

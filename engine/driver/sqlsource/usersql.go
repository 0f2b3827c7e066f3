package sqlsource

import (
	"regexp"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

const quotedOrComment = `"[^"]*"|` + "`[^`]*`" + `|--[^\n]*|/\*(?s:.*?)\*/|[();'"]`

var (
	standardTokens  = regexp.MustCompile(`'[^']*'|` + quotedOrComment)
	backslashTokens = regexp.MustCompile(`'(?:[^'\\]|\\(?s:.))*'|` + quotedOrComment)
	// vendorQuoting is whatever could make a database see quotes or comments elsewhere than here.
	vendorQuoting = regexp.MustCompile("(?i)[\\\\$#\\[`\r]|/\\*|q'|--\\S")
)

// CheckUserSQL refuses text that could reach outside the parentheses that it is put in. Many
// drivers would run a second statement.
func CheckUserSQL(attribute, text string, backslashEscapes bool) error {
	tokens := standardTokens
	if backslashEscapes {
		tokens = backslashTokens
	}
	failure := &driver.Error{
		Attribute: attribute, What: "The " + attribute + " is not one whole condition or query",
		Fix: "Close every quote and parenthesis, and write only one statement.",
	}
	depth := 0
	for _, token := range tokens.FindAllString(text, -1) {
		if depth += map[string]int{"(": 1, ")": -1}[token]; depth < 0 || token == ";" || token == "'" || token == `"` {
			return failure
		}
	}
	if depth != 0 {
		return failure
	}
	if strings.Contains(text, ";") && vendorQuoting.MatchString(strings.ReplaceAll(text, "\r\n", "\n")) {
		failure.What = "The " + attribute + " may hold a second statement"
		failure.Why = "It has a semicolon, and quoting or comments that databases read in different ways."
		failure.Fix = "Remove the semicolon. Inside text, write it with the database's function, such as chr(59)."
		return failure
	}
	return nil
}

// Enclose ends on a new line, in case the user's SQL ends in a comment.
func Enclose(userSQL string) string { return "(" + userSQL + "\n)" }

// AliasOf is the name by which a filter may refer to a query's rows: the last part of its label.
func AliasOf(label string) string {
	return label[strings.LastIndex(strings.TrimRight(label, "."), ".")+1:]
}

// CheckQueryOptions refuses for a query what only a table has.
func CheckQueryOptions(selection driver.Selection) error {
	switch label := (driver.Name{Table: selection.Table}); {
	case selection.LockCheck:
		return LockCheckOfQuery()
	case selection.RowID:
		return NoRowID(label)
	case len(selection.Partitions) > 0:
		return NoPartition(label, selection.Partitions[0], nil)
	}
	return nil
}

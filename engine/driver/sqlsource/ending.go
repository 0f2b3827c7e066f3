package sqlsource

import (
	"regexp"
	"strings"
)

// Syntax is how a database writes quotes and comments.
type Syntax int

// The syntaxes.
const (
	// StandardSyntax also has the E'...' and $tag$...$tag$ of Postgres and DuckDB.
	StandardSyntax Syntax = iota
	// MySQLSyntax has backslash escapes and # comments, and needs a space after --.
	MySQLSyntax
	// BracketSyntax quotes names in square brackets too.
	BracketSyntax
)

const (
	plainQuotes = `'[^']*'|"[^"]*"|` + "`[^`]*`"
	// word keeps an E or a $ inside a name from beginning a quote.
	word = `[\w[:^ascii:]][\w$[:^ascii:]]*`
)

var (
	dollarTag = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)
	// quoteOrWord and lineComment match at the start of a text.
	quoteOrWord = map[Syntax]*regexp.Regexp{
		StandardSyntax: regexp.MustCompile(`(?s)^(?:[Ee]'(?:[^'\\]|\\.|'')*'|` + plainQuotes + `|` + word + `)`),
		MySQLSyntax:    regexp.MustCompile(`(?s)^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`)"),
		BracketSyntax:  regexp.MustCompile(`^(?:\[(?:[^\]]|\]\])*\]|` + plainQuotes + `)`),
	}
	lineComment = map[Syntax]*regexp.Regexp{
		StandardSyntax: regexp.MustCompile(`^--[^\r\n]*`),
		MySQLSyntax:    regexp.MustCompile(`^(?:--(?:\n|$)|(?:--\s|#)[^\n]*)`),
		BracketSyntax:  regexp.MustCompile(`^--[^\r\n]*`),
	}
)

// TrimQuery drops the semicolon that people end a query with, and the comments after it. It checks nothing: a second
// statement stays, and so does a text that has no query at all.
func (s Syntax) TrimQuery(query string) string {
	// end is the first semicolon that only comments, spaces and semicolons have followed so far.
	end := len(query)
	for at := 0; at < len(query); {
		rest := query[at:]
		if length := s.commentLength(rest); length > 0 {
			at += length
			continue
		}
		switch rest[0] {
		case ';':
			end = min(end, at)
		case ' ', '\t', '\r', '\n':
		default:
			end = len(query)
		}
		at += s.tokenLength(rest)
	}
	if trimmed := strings.TrimRight(query[:end], "; \t\r\n"); trimmed != "" {
		return trimmed
	}
	return query
}

// commentLength is zero unless the text begins with a whole comment.
func (s Syntax) commentLength(text string) int {
	if !strings.HasPrefix(text, "/*") {
		return len(lineComment[s].FindString(text))
	}
	// Comments nest in some of the databases of a syntax. One that would then stay open ends at its first close.
	first, depth := 0, 1
	for at := 2; at+1 < len(text); at++ {
		switch pair := text[at : at+2]; {
		case pair == "/*" && s != MySQLSyntax:
			depth, at = depth+1, at+1
		case pair == "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
			if first == 0 {
				first = at + 1
			}
		}
	}
	return first
}

// tokenLength is that of the quote or word that the text begins with, or else one. An open quote takes all the rest.
func (s Syntax) tokenLength(text string) int {
	if tag := dollarTag.FindString(text); tag != "" && s == StandardSyntax {
		if body, _, closed := strings.Cut(text[len(tag):], tag); closed {
			return len(body) + 2*len(tag)
		}
	}
	if token := quoteOrWord[s].FindString(text); token != "" {
		return len(token)
	}
	if strings.ContainsAny(text[:1], `'"`) {
		return len(text)
	}
	return 1
}

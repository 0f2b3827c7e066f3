// Package connstring reads and writes ODBC connection strings.
package connstring

import (
	"errors"
	"regexp"
	"strings"
)

// The errors quote nothing of the text, which may hold a secret.
var (
	errNoValue   = errors.New("a part between two semicolons is not of the form key=value")
	errOpenBrace = errors.New(
		"a value in braces is not closed, or has text after its closing brace; inside braces, write } as }}")
	errNUL = errors.New("it holds a NUL character")
)

var (
	bracedValue = regexp.MustCompile(`^\s*\{((?:[^}]|\}\})*)\}\s*(?:;|$)`)
	secretKey   = regexp.MustCompile(`(?i)pwd$|password$|passphrase|passcode|secret|token$|priv_key_base64`)
	// Drivers pass some values on as settings of their own, such as psqlODBC's pqopt.
	nestedSecret = regexp.MustCompile(`(?i)password\s*=`)
)

// Pair is one setting.
type Pair struct {
	Key, Value string
	// Braced is set when the value is written in braces.
	Braced bool
}

// IsSecret reports whether the value is, or holds, a password or a token.
func (p Pair) IsSecret() bool {
	return p.Value != "" && secretKey.MatchString(p.Key) || nestedSecret.MatchString(p.Value)
}

// Pairs is a connection string. Keys ignore letter case.
type Pairs []Pair

// Parse takes a value as it stands, unless it is in braces.
func Parse(text string) (pairs Pairs, err error) {
	if strings.ContainsRune(text, 0) {
		return nil, errNUL
	}
	for {
		if text = strings.TrimLeft(text, "; \t\r\n"); text == "" {
			return pairs, nil
		}
		key, rest, found := strings.Cut(text, "=")
		pair := Pair{Key: strings.TrimSpace(key)}
		if !found || pair.Key == "" || strings.Contains(key, ";") {
			return nil, errNoValue
		}
		if match := bracedValue.FindStringSubmatch(rest); match != nil {
			pair.Value, pair.Braced, text = strings.ReplaceAll(match[1], "}}", "}"), true, rest[len(match[0]):]
		} else if pair.Value, text, _ = strings.Cut(rest, ";"); strings.HasPrefix(strings.TrimSpace(pair.Value), "{") {
			return nil, errOpenBrace
		} else {
			pair.Value = strings.TrimSpace(pair.Value)
		}
		pairs = append(pairs, pair)
	}
}

// Get returns the first value of any of the keys.
func (p Pairs) Get(keys ...string) (string, bool) {
	for _, pair := range p {
		if pair.Is(keys...) {
			return pair.Value, true
		}
	}
	return "", false
}

// Is reports whether the pair has one of the keys.
func (p Pair) Is(keys ...string) bool {
	for _, key := range keys {
		if strings.EqualFold(p.Key, key) {
			return true
		}
	}
	return false
}

// NeedsBraces reports whether a value would be misread without them.
func NeedsBraces(value string) bool {
	return strings.Contains(value, ";") || strings.HasPrefix(value, "{") || value != strings.TrimSpace(value)
}

// Text writes the connection string, secrets and all.
func (p Pairs) Text() string {
	parts := make([]string, len(p))
	for i, pair := range p {
		if pair.Braced || NeedsBraces(pair.Value) {
			pair.Value = "{" + strings.ReplaceAll(pair.Value, "}", "}}") + "}"
		}
		parts[i] = pair.Key + "=" + pair.Value
	}
	return strings.Join(parts, ";")
}

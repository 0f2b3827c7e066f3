package odbc

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// timeLimitNames are the variables by which a server stops a long statement or transaction.
var timeLimitNames = []string{"statement_timeout", "transaction_timeout", "max_statement_time", "max_execution_time"}

// timeLimitQueries select the name and the value of those that a server has, and that the client has not set.
var timeLimitQueries = map[*dialect]string{
	&postgres: `SELECT name, setting FROM pg_settings
		WHERE name IN ('statement_timeout', 'transaction_timeout') AND source NOT IN ('client', 'session')`,
	&mysql: "SHOW VARIABLES WHERE Variable_name IN ('max_statement_time', 'max_execution_time')",
}

var timeLimitValue = regexp.MustCompile(`^\d+(?:\.\d+)?([a-z]*)$`)

// takeTimeLimits removes them from a URL's parameters, since no driver would pass them on. It returns each as SQL.
func takeTimeLimits(parameters map[string]string) (map[string]string, error) {
	limits := map[string]string{}
	for _, name := range timeLimitNames {
		value, set := parameters[name]
		switch parts := timeLimitValue.FindStringSubmatch(value); {
		case !set:
		case parts == nil:
			return nil, connect.BadURL("The URL's "+name+" is not a length of time",
				"Write a number in the server's own unit, or 0 for no limit.")
		case parts[1] != "":
			limits[name] = sqltext.Text(value)
		default:
			limits[name] = value
		}
		delete(parameters, name)
	}
	return limits, nil
}

// limitSettings returns the statements that give a session the URL's time limits, and lift the server's defaults. A
// server that only speaks the product's protocol may refuse the question, and then needs none.
func (a address) limitSettings(ctx context.Context, c *conn) (settings []string) {
	query := timeLimitQueries[dialectOf(c.Info(api.Product))]
	if query == "" {
		return nil
	}
	limits, _ := c.ask(ctx, query)
	for _, limit := range limits {
		name, isZero := limit[0], strings.Trim(limit[1], "0.") == ""
		if own := a.timeLimits[name]; own != "" || !isZero && !a.initializes(name) {
			settings = append(settings, "SET "+name+" = "+cmp.Or(own, "0"))
		}
	}
	return settings
}

// initializes reports whether the statement that MySQL's drivers run on connecting names a variable.
func (a address) initializes(variable string) bool {
	const key = "INITSTMT"
	pairs := slices.Concat(a.given, a.derived)
	statement, set := pairs.Get(key)
	if dsn, named := pairs.Get("DSN"); named && !set {
		statement = api.DataSources.Value(dsn, key)
	}
	return strings.Contains(strings.ToLower(statement), variable)
}

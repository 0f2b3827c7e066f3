package target

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

var sqreamMoment = home{name: "DATETIME", literal: "CAST('@' AS DATETIME)", bound: api.Timestamp}

// sqream keeps zoned timestamps in UTC. DATETIME2 would hold more digits, but means DATETIME before 4.11.
var sqream = dialect{
	rules: driver.Dialect{
		Product: "SQreamDB", BulkOptions: []driver.BulkOption{trailingSpaces}, Tick: time.Millisecond,
		MaxNameBytes: 128, NameFault: sqreamNameFault, FoldName: func(name string) string { return name },
		Quote: sqltext.Name,
		// No window function takes a NUMERIC.
		Exact: func(t driver.Type, expression string) string {
			return sqltext.Fill(map[driver.Kind]string{driver.Decimal: "CAST(@ AS TEXT)"}[t.Kind], expression)
		},
		NotDistinct: sqltext.EqualOrBothNull,
	},
	can:      driver.WarehouseDialect{BareCorrelation: true, MayRefuseCorrelation: true, StaysInSchema: true},
	reported: regexp.MustCompile(`(?i)sqream`),
	types: types{
		homes: map[driver.Kind]home{
			driver.Boolean: {
				name: "BOOL", literal: "@", bound: api.Bit,
				printed: "CASE WHEN @ THEN 'true' WHEN NOT @ THEN 'false' END",
			},
			driver.Smallint: {name: "SMALLINT", literal: "@", bound: api.Smallint},
			driver.Integer:  {name: "INT", literal: "@", bound: api.Integer},
			driver.Bigint:   {name: "BIGINT", literal: "@", bound: api.Bigint},
			// A bare number with a point would be a float.
			driver.Decimal: {name: "NUMERIC(%d,%d)", literal: "CAST('@' AS NUMERIC(%d,%d))", bound: api.Numeric},
			driver.Real:    {name: "REAL", literal: "CAST('@' AS REAL)", bound: api.Real},
			driver.Double:  {name: "DOUBLE", literal: "CAST('@' AS DOUBLE)", bound: api.Double},
			driver.Text:    {name: "TEXT"}, driver.Date: {name: "DATE", literal: "CAST('@' AS DATE)", bound: api.Date},
			driver.Timestamp: sqreamMoment, driver.Timestamptz: sqreamMoment,
		},
		readsAs: map[string]driver.Kind{
			"bool": driver.Boolean, "smallint": driver.Smallint, "int": driver.Integer, "bigint": driver.Bigint,
			"numeric": driver.Decimal,
			"real":    driver.Real, "double": driver.Double, "text": driver.Text, "date": driver.Date,
			"datetime": driver.Timestamp,
		},
	},
	values: values{lacks: batch.IsNotFinite},
	catalog: catalog{
		listColumns: sqreamColumns,
		tables:      "SELECT table_name FROM sqream_catalog.tables WHERE schema_name = {schema}",
		schemas:     "SELECT schema_name FROM sqream_catalog.schemas WHERE schema_name = {schema}",
		views:       "SELECT view_schema, view_name, view_query_text FROM sqream_catalog.views",
	},
	definitions: definitions{
		empties: "TRUNCATE TABLE {name}",
		tidies:  []string{"SELECT CLEANUP_CHUNKS({schema}, {table})", "SELECT CLEANUP_EXTENTS({schema}, {table})"},
	},
	quoteText: pgsql.Text,
	now:       "SELECT TO_UNIXTSMS(GETDATE())",
	stoppers:  sqreamStoppers,
	conflict:  regexp.MustCompile(`(?i)\block(s|ed)?\b`),
	methods:   []string{byArrays, byStatements}, statementBytes: 256 << 10,
}

func sqreamNameFault(name string) string {
	if strings.ContainsFunc(name, func(char rune) bool {
		return char < ' ' || char > '~' || strings.ContainsRune(`@$"`, char)
	}) {
		return `holds @, $, " or a character that is not printable ASCII, which SQreamDB allows in no name`
	}
	return ""
}

// sqreamStoppers goes by the statements' text, since a session has no label.
func sqreamStoppers(ctx context.Context, l *link, _, mark string) (stoppers []string, err error) {
	const idColumn, textColumn = 8, 9
	rows, err := l.texts(ctx, "SELECT SHOW_SERVER_STATUS()")
	for _, row := range rows {
		if len(row) <= textColumn || !strings.Contains(row[textColumn], "."+`"`+mark) {
			continue
		}
		if id, err := strconv.Atoi(row[idColumn]); err == nil {
			stoppers = append(stoppers, fmt.Sprintf("SELECT STOP_STATEMENT(%d)", id))
		}
	}
	return stoppers, err
}

// sqreamColumns reads the table's DDL, since the catalog has no precision or scale.
func sqreamColumns(ctx context.Context, l *link, table driver.Name) ([][]string, error) {
	if found, err := l.Query(ctx, l.fill(l.tables+" AND table_name = {table}", table)); err != nil || len(found) == 0 {
		return nil, err
	}
	lines, err := l.firstColumn(ctx, "SELECT GET_DDL("+l.quoteText(l.rules.Table(table))+")")
	if err != nil {
		return nil, err
	}
	if columns := parseDDL(strings.Join(lines, "\n")); len(columns) > 0 {
		return columns, nil
	}
	return nil, &driver.Error{
		Attribute: "target_table", What: fmt.Sprintf("The columns of %s cannot be read", table),
		Why: fmt.Sprintf("GET_DDL gave %.200q.", strings.Join(lines, " ")),
		Fix: "Report this, with the version of SQreamDB.",
	}
}

var (
	ddlToken  = regexp.MustCompile(`"[^"]*"|'(?:[^']|'')*'|[^\s"'(),]+|[(),]`)
	ddlClause = []string{"NULL", "NOT", "DEFAULT", "IDENTITY", "CHECK"}
)

// parseDDL gives rows as catalog.columns does. The manual shows names in both kinds of quotes.
func parseDDL(ddl string) (columns [][]string) {
	var tokens []string
	depth := 0
	for _, token := range ddlToken.FindAllString(ddl, -1) {
		if token == ")" {
			depth--
		}
		switch ends := depth == 1 && token == "," || depth == 0 && token == ")"; {
		case ends && len(tokens) < 2:
			return nil
		case ends:
			if columns, tokens = append(columns, ddlColumn(tokens)), nil; depth == 0 {
				return columns
			}
		case depth > 0:
			tokens = append(tokens, token)
		}
		if token == "(" {
			depth++
		}
	}
	return nil
}

func ddlColumn(tokens []string) []string {
	name := tokens[0]
	if quote := name[:1]; quote == `"` || quote == "'" {
		name = strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote)
	}
	var words []string
	for _, token := range tokens[1:] {
		words = append(words, strings.ToUpper(token))
	}
	typeEnd := slices.IndexFunc(append(words, ddlClause[0]), func(word string) bool {
		return slices.Contains(ddlClause, word)
	})
	answers := map[bool]string{true: "YES", false: "NO"}
	hasDefault := slices.Contains(words, "DEFAULT") || slices.Contains(words, "IDENTITY")
	return []string{
		name, strings.Join(words[:typeEnd], ""), answers[!slices.Contains(words, "NOT")], answers[hasDefault], "NO",
	}
}

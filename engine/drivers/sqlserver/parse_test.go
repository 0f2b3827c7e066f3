package sqlserver

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sqlc-dev/teesql/ast"
	"github.com/sqlc-dev/teesql/parser"
)

var (
	// parserGaps are valid T-SQL that teesql does not know: the row's address, and the type time in INSERT BULK.
	parserGaps = strings.NewReplacer("%%physloc%%", "[physloc]", "] time(", "] [time](", "] time,", "] [time],",
		"] time)", "] [time])")
	wholeText = regexp.MustCompile(`^N?'(?:[^']|'')*'$`)
	// foreignWords are other databases' keywords, and T-SQL's reserved words that are likely names.
	foreignWords = strings.Fields("TRUE FALSE LIMIT NULLS USING KEY USER FILE PLAN INDEX TABLE COLUMN ORDER GROUP")
)

type node interface{ Frag() *ast.Fragment }

// checkTSQL parses a batch with teesql, which follows Microsoft's ScriptDom. That parser passes over much that it
// cannot read, so its tree is checked too: by faultOf, and for a name or a value that it has left out.
func checkTSQL(batch string) (err error) {
	batch = parserGaps.Replace(batch)
	script, err := parser.Parse(context.Background(), strings.NewReader(batch))
	if err != nil {
		return err
	}
	// The tree's offsets count UTF-16 units, and the lexer's bytes.
	inLeaf := make([]bool, units(batch)+1)
	walk(reflect.ValueOf(script), func(n node, isLeaf bool) {
		for at := n.Frag().StartOffset; isLeaf && at < n.Frag().EndOffset(); at++ {
			inLeaf[at] = true
		}
		if fault := faultOf(n, batch); fault != "" {
			err = errors.New(fault)
		}
	})
	lexer, offset, counted := parser.NewLexer(batch), 0, 0
	for token := lexer.NextToken(); token.Type != parser.TokenEOF && err == nil; token = lexer.NextToken() {
		offset, counted = offset+units(batch[counted:token.Pos]), token.Pos
		isText := token.Type == parser.TokenString || token.Type == parser.TokenNationalString
		switch {
		case token.Type == parser.TokenError || isText && !wholeText.MatchString(token.Literal):
			err = fmt.Errorf("%s is no whole token", token.Literal)
		case (isText || token.Type == parser.TokenNumber || strings.HasPrefix(token.Literal, "[")) && !inLeaf[offset]:
			err = fmt.Errorf("the parser passed over %s", token.Literal)
		}
	}
	return err
}

// walk visits the nodes in a value, children first, and reports whether there were any.
func walk(value reflect.Value, visit func(n node, isLeaf bool)) (found bool) {
	switch value.Kind() {
	case reflect.Interface:
		return walk(value.Elem(), visit)
	case reflect.Pointer:
		found = walk(value.Elem(), visit)
		if n, isNode := value.Interface().(node); isNode && !value.IsNil() {
			visit(n, !found)
			return true
		}
	case reflect.Slice:
		for i := range value.Len() {
			found = walk(value.Index(i), visit) || found
		}
	case reflect.Struct:
		for field, child := range value.Fields() {
			found = field.IsExported() && walk(child, visit) || found
		}
	}
	return found
}

// faultOf says why SQL Server would refuse what teesql has made a node of, or is empty.
func faultOf(n node, batch string) string {
	switch n := n.(type) {
	case *ast.LabelStatement:
		return "stray words were taken for a label"
	case *ast.ExecuteStatement:
		if !strings.HasPrefix(decodeUTF16(encodeUTF16(batch)[2*n.StartOffset:]), "EXEC") {
			return "stray words were taken for a procedure's call"
		}
	case *ast.UserDefinedTypePropertyAccess, *ast.UserDataTypeReference:
		return "a type is unknown, or a cast is written with ::"
	case *ast.Identifier:
		if n.QuoteType == "NotQuoted" && slices.Contains(foreignWords, strings.ToUpper(n.Value)) {
			return n.Value + " was taken for a name"
		}
	case *ast.FromClause:
		isMissing := func(table ast.TableReference) bool { return table == nil || reflect.ValueOf(table).IsNil() }
		if len(n.TableReferences) == 0 || slices.ContainsFunc(n.TableReferences, isMissing) {
			return "FROM has no whole table or join"
		}
	case *ast.QueryDerivedTable:
		return faultOfDerived(n)
	}
	return ""
}

func faultOfDerived(table *ast.QueryDerivedTable) string {
	first := table.QueryExpression
	for union, ok := first.(*ast.BinaryQueryExpression); ok; union, ok = first.(*ast.BinaryQueryExpression) {
		first = union.FirstQueryExpression
	}
	isUnnamed := func(element ast.SelectElement) bool {
		scalar, ok := element.(*ast.SelectScalarExpression)
		if !ok {
			return false
		}
		_, isColumn := scalar.Expression.(*ast.ColumnReferenceExpression)
		return !isColumn && scalar.ColumnName == nil
	}
	switch query, ok := first.(*ast.QuerySpecification); {
	case table.Alias == nil:
		return "a subquery in FROM has no alias"
	case ok && query.OrderByClause != nil && query.TopRowFilter == nil && query.OffsetClause == nil:
		return "a subquery has ORDER BY and no limit"
	case ok && len(table.Columns) == 0 && slices.ContainsFunc(query.SelectElements, isUnnamed):
		return "a column of a subquery in FROM has no name"
	}
	return ""
}

func wantTSQL(t *testing.T, batches []string) {
	t.Helper()
	for _, batch := range slices.Compact(slices.Sorted(slices.Values(batches))) {
		if err := checkTSQL(batch); err != nil {
			t.Errorf("%v, in: %s", err, batch)
		}
	}
}

func TestWhatIsNotTSQLFailsTheCheck(t *testing.T) {
	for _, statement := range []string{
		"SELEC a", "SELECT 'a", "SELECT (a FROM t", "SELECT a, FROM t", "SELECT a b c FROM t", "SELECT key FROM t",
		"SELECT a::text FROM t", "SELECT a = b OR c FROM t", "SELECT a FROM t LIMIT 5", "SELECT a FROM t JOIN u",
		"SELECT a FROM t WHERE a", "SELECT a FROM t WHERE a = TRUE", "SELECT a FROM t WHERE (a, b) IN (SELECT 1, 2)",
		"SELECT a FROM t ORDER BY a NULLS FIRST", "SELECT a FROM (SELECT 1 AS a)", "SELECT * FROM (SELECT 1) x",
		"SELECT a FROM (SELECT a FROM t ORDER BY a) x", "UPDATE t s SET a = 1", "DELETE FROM t s WHERE a = 1",
		"CREATE TABLE IF NOT EXISTS t (a int)", "CREATE TABLE t (a boolean)", "ALTER TABLE t ADD COLUMN a int",
		"ALTER TABLE t RENAME TO u", "EXEC p @a = 1 @b = 2",
	} {
		if checkTSQL(statement) == nil {
			t.Errorf("%s passed", statement)
		}
	}
}

package sqlserver

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit/sqlgen"
	"terraform-provider-dataload/engine/internal/commit/sqlledger"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

var update = flag.Bool("update", false, "rewrite testdata/statements.sql")

func TestEveryPortableTypeReadsBackAsItWasDeclared(t *testing.T) {
	for _, name := range strings.Fields("boolean smallint integer bigint decimal(38,10) real double text binary date " +
		"time timestamp timestamptz interval uuid json date[]") {
		portable := field(t, "v", name).Type
		for _, declaration := range slices.DeleteFunc([]string{typeName(portable), indexedTypeName(portable)},
			func(d string) bool { return d == "" }) {
			bare, collation, _ := strings.Cut(declaration, " COLLATE ")
			c := declared("v", bare)
			c.collation = collation
			if _, err := newFilling([]column{c},
				driver.Field{Name: "v", Type: portable}); err != nil || c.asTarget().Native != declaration {
				t.Errorf("%s is declared as %s and reads back as %s: %v", name, declaration, c.asTarget().Native, err)
			}
		}
	}
}

func TestLiterals(t *testing.T) {
	for _, test := range []struct{ typeName, value, want string }{
		{"text", `o'b\`, `N'o''b\'`},
		{"text", "a\\\r\nb\\\n", "(CONVERT(nvarchar(max), N'') + N'a\\' + N'\r\nb\\' + N'\n')"},
		{"text", "2026-03-01", "N'2026-03-01'"},
		{"decimal(4,1)", "-12345.5", "-12345.5"},
		{"timestamp", "2026-03-01 08:00:00.007", "'2026-03-01T08:00:00.007'"},
		{"timestamp", "2026-03-01 08:00:00.001", "CONVERT(datetime2(6), '2026-03-01T08:00:00.001')"},
		{"timestamp", "2026-03-01 08:00:20", "CONVERT(datetime2(6), '2026-03-01T08:00:20')"},
	} {
		if got := quoteValue(field(t, "v", test.typeName).Type, test.value); got != test.want {
			t.Errorf("%q is written %s", test.value, got)
		}
	}
}

func TestNameFaults(t *testing.T) {
	for name, faulty := range map[string]bool{
		strings.Repeat("é", 128): false, strings.Repeat("🚚", 65): true, "a ": true, " a]": false, "a\\\nb": true,
	} {
		if fault := nameFault(name); (fault != "") != faulty {
			t.Errorf("%q has the fault %q", name, fault)
		}
	}
}

func strategyStatements(t *testing.T) (all []string) {
	key, seen, note := field(t, "k", "text"), field(t, "seen", "timestamp"), field(t, "note", "binary")
	table := sqlgen.Table{
		Dialect: &dialect,
		Layout: schema.Layout{
			Name: orders, Columns: []driver.Field{key, seen, note}, Key: []driver.Field{key},
			Stamps: []driver.Field{schema.LoadedAt}, Cursor: seen, CursorOrdered: true, UpdatesInPlace: true,
		},
		Constants: []driver.Constant{{Field: schema.LoadedAt, Value: "2026-03-02 00:00:00+00"}},
	}
	const stage = "[raw].[stage]"
	span, versioned := driver.Range{Bounds: []driver.Bound{{Is: driver.AtLeast, Value: "2026-03-01 08:00:00"}}}, table
	versioned.Versioned = true
	for _, statement := range slices.Concat(
		[]sqlgen.Statement{
			table.DeleteRange(span), table.Deduplicate(stage), table.DropOutdated(stage), table.DropUndated(stage),
		},
		table.Merge(stage, span), table.Append(stage, span),
		table.Refill(stage, "[raw].[scratch]", span, []string{"note"}),
		versioned.Version(stage, span, "2026-03-02 00:00:00+00"),
	) {
		all = append(all, statement.Write.SQL())
	}
	var shown []driver.Field
	for _, name := range strings.Fields("boolean bigint real date time timestamptz uuid") {
		shown = append(shown, field(t, name, name))
	}
	all = append(all, "SELECT "+dialect.RowHash(table.Columns, []string{"[k]", "[seen]", "[note]"})+", "+
		dialect.Printed(note.Type, "[note]")+" FROM "+stage+" WHERE "+dialect.Among("[h]", []int64{-1, 2}))
	return append(all, table.Measure(), versioned.CountCurrent(), table.CountNullKeys(stage),
		table.SampleNulls(note, shown, 5),
		table.SampleDuplicates(table.Columns, 5),
		table.CountAltered(field(t, "n", "decimal(9,2)"), field(t, "n", "decimal(4,4)").Type))
}

// comparisonStatements are those of a table that holds hashes and marks the rows that its source has lost.
func comparisonStatements(t *testing.T) (all []string) {
	const stage, scratch, moment = "[raw].[stage]", "[raw].[scratch]", "2026-03-02 00:00:00+00"
	key, note := field(t, "k", "text"), field(t, "note", "binary")
	table := sqlgen.Table{
		Dialect: &dialect,
		Layout: schema.Layout{
			Name: orders, Columns: []driver.Field{key, note}, Key: []driver.Field{key}, UpdatesInPlace: true,
			Stamps: []driver.Field{schema.DeletedAt, schema.LoadedAt, driver.HashField},
			Marks:  true, Removal: plan.MarkDeleted,
		},
		Constants: []driver.Constant{{Field: schema.LoadedAt, Value: moment}},
	}
	deleting, versioned, keyless := table, table, table
	deleting.Removal, versioned.Versioned, versioned.Marks, keyless.Key = plan.DeleteRows, true, false, nil
	scope, everyFate := sqlgen.Scope{Hashes: "[raw].[hashes]"}, sqlgen.Fates{1, 1, 1, 1}
	for _, statement := range slices.Concat(
		[]sqlgen.Statement{
			table.CollectAbsent(stage, scratch, scope), table.CollectKeys(stage, scratch),
			table.RemoveAbsent(scratch, moment), deleting.RemoveAbsent(scratch, moment),
			versioned.RemoveAbsent(scratch, moment), keyless.Pair(stage, scratch, scope, []string{"note"}),
		},
		keyless.Reconcile(scratch, scope, everyFate, true, moment), table.Refresh(stage, []string{"note"}, nil),
		[]sqlgen.Statement{table.Rehash(stage)},
		table.DropRepeats(scratch),
	) {
		all = append(all, statement.Write.SQL())
	}
	return append(all, table.CountOutsiders(stage, scope), table.CountRows(scratch), table.CountRepeats(),
		keyless.CountFates(scratch), table.Sum(table.WithKeys(scratch)), keyless.Sum(keyless.Within(scope)),
		table.LiveRows(table.Columns, driver.Range{}, nil, []int64{-1, 2}))
}

func ledgerStatements(t *testing.T) []string {
	s, ctx := newFakeServer(t, declared("v", "int")), t.Context()
	tx, moment := s.begin(driver.Purpose{}), time.Date(2026, 3, 1, 0, 0, 0, 1000, time.UTC)
	books := sqlledger.NewWriter(tx, &dialect, "raw")
	must(t, books.Save(ctx, "Orders", ledger.Entry{CommittedAt: moment}))
	must(t, books.Record(ctx, plan.Load{ID: "1", Filter: "a = 'b'", StartedAt: moment}))
	must(t, books.MarkInterrupted(ctx, orders))
	_, err := books.Entry(ctx, "Orders")
	must(t, err)
	_, err = books.Loads(ctx, ledger.LoadFilter{Owner: ledger.Owner{Source: "shop"}, Newest: 10})
	must(t, err)
	return slices.DeleteFunc(texts(s.sent("[_dataload_")), func(statement string) bool {
		return strings.Contains(statement, "sys.columns")
	})
}

// These are parsed but no server runs them, so a change to one must be read for its meaning before the file
// is updated.
func TestTheEnginesStatements(t *testing.T) {
	const path = "testdata/statements.sql"
	all := slices.Concat(strategyStatements(t), comparisonStatements(t), ledgerStatements(t))
	wantTSQL(t, all)
	got := strings.Join(all, ";\n\n") + ";\n"
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if difference := cmp.Diff(string(want), got); difference != "" {
		t.Fatalf("the statements changed; if they are still valid T-SQL, run this test with -update:\n%s", difference)
	}
}

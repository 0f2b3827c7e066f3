package sqlserver

import (
	"strings"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit/sqlgen"
	"terraform-provider-dataload/engine/internal/commit/sqlledger"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

// These tests write the statements that no other does, to have them parsed.

func TestChangesAndSumsParse(t *testing.T) {
	const stage, scratch, moment = "[raw].[stage]", "[raw].[scratch]", "2026-03-02 00:00:00+00"
	var columns []driver.Field
	for _, name := range strings.Fields("bigint text timestamp boolean decimal(9,2) real binary date time " +
		"timestamptz interval uuid json integer[]") {
		columns = append(columns, field(t, name, name))
	}
	span := driver.Range{Bounds: []driver.Bound{{Is: driver.AtLeast, Value: "2026-03-01 08:00:00"}}}
	var all []string
	for _, removal := range []plan.DeletePolicy{plan.MarkDeleted, plan.DeleteRows, plan.IgnoreDeletes} {
		for _, ordered := range []bool{true, false} {
			table := sqlgen.Table{
				Dialect: &dialect,
				Layout: schema.Layout{
					Name: orders, Columns: columns, Key: columns[:2], Cursor: columns[2], CursorOrdered: ordered,
					Stamps:  []driver.Field{schema.DeletedAt, schema.LoadedAt, driver.HashField},
					Removal: removal, Marks: removal == plan.MarkDeleted, UpdatesInPlace: ordered,
				},
				Constants: []driver.Constant{{Field: schema.LoadedAt, Value: moment}},
			}
			added, _ := table.Added(sqlgen.Scope{Hashes: scratch})
			for _, statement := range append(table.ApplyChanges(stage, scratch, span, moment),
				table.NoteHashes(added, scratch)) {
				all = append(all, statement.Write.SQL())
			}
			all = append(all, table.Measure(), table.CountNulls(columns), table.CountHashChanges(added, scratch),
				table.Sum(""), table.Summed(added), table.LiveRows(columns, span, []int64{1, 2}, nil),
				table.SampleDuplicates(columns, 5))
		}
	}
	wantTSQL(t, all)
}

func TestTheRestOfTheLedgersStatementsParse(t *testing.T) {
	s, ctx := newFakeServer(t, declared("v", "int")), t.Context()
	s.on("SELECT DISTINCT [filter]", textResult([]string{"a = 'b'"}))
	tx := s.begin(driver.Purpose{})
	books := sqlledger.NewWriter(tx, &dialect, "raw")
	must(t, books.AddFiles(ctx, "orders", ledger.FileRecords{Files: make([]ledger.File, 2), Alone: true}))
	must(t, books.MoveFiles(ctx, "orders", "sales", "1", true))
	must(t, books.ForgetFiles(ctx, "orders"))
	must(t, books.Forget(ctx, "orders"))
	must(t, books.Reserve(ctx, ledger.Reservation{UsualName: "shop"}))
	must(t, books.RedactHistory(ctx, ledger.Owner{Source: "shop"}))
	_, err := books.Files(ctx, "orders")
	must(t, err)
	_, err = books.Reserved(ctx, "shop")
	must(t, err)
	for _, filter := range []ledger.EntryFilter{{FollowsStream: true}, {StoredAsText: true}, {Source: "shop"}} {
		_, err = books.Entries(ctx, filter)
		must(t, err)
	}
	s.on("FROM sys.columns c", textResult())
	missing, err := books.Missing(ctx, ledger.Parts{Files: true, Streams: true})
	must(t, err)
	for _, table := range missing {
		_, err = tx.Create(ctx, table.Name, table.Columns)
		must(t, err)
	}
	wantAll(t, []int{len(s.sent("CREATE TABLE"))}, 4)
}

func TestTheRestOfTheDriversStatementsParse(t *testing.T) {
	var columns []column
	var fields []driver.Field
	for _, declaration := range strings.Fields("int varchar(9) nvarchar(max) varbinary(max) xml sql_variant image " +
		"ntext rowversion uniqueidentifier datetimeoffset(7)") {
		c := declared(declaration, declaration)
		columns, fields = append(columns, c), append(fields, driver.Field{Name: c.name, Type: c.portable()})
	}
	s, ctx := newFakeSource(t, columns...), t.Context()
	tables, err := s.open().Tables(ctx)
	must(t, err)
	wantAll(t, []driver.Name{tables[0].Name}, orders)
	r := s.relation(driver.Selection{})
	tx := s.begin(driver.Purpose{Table: orders})
	_, err = tx.StageLike(ctx, orders)
	must(t, err)
	must(t, tx.Drop(ctx, orders))
	wantTSQL(t, []string{r.Rows().Select(r.selectList(fields, ""), driver.Query{})})
}

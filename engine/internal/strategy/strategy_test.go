package strategy_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/internal/strategy"
	"terraform-provider-dataload/engine/plan"
)

// table has rows already. Its key, if it has one, is unique in the source.
func table(way plan.Strategy, edits ...func(*schema.Schema)) *schema.Schema {
	id := schema.Column{Field: driver.Field{Name: "id"}, Source: driver.Column{Name: "id"}}
	s := &schema.Schema{Strategy: way, Columns: []schema.Column{id}, Cursor: &schema.Cursor{Column: id}}
	s.Dialect = &driver.Dialect{FoldName: strings.ToLower}
	s.Existing = schema.ExistingTable{
		Name: s.Table.Target(), Columns: []driver.TargetColumn{{Name: "id"}},
		Entry: &ledger.Entry{Definition: ledger.Definition{Strategy: way}},
	}
	if way == plan.Merge || way == plan.SCD2 {
		s.Key, s.KeyUnique = s.Columns, true
	}
	if way == plan.DeleteInsert || way == plan.Replace {
		s.Removal = plan.DeleteRows
	}
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func missing(s *schema.Schema)    { s.Existing = schema.ExistingTable{} }
func repeats(s *schema.Schema)    { s.KeyUnique = false }
func noCursor(s *schema.Schema)   { s.Cursor = nil }
func indexed(s *schema.Schema)    { s.Dialect.NeedsIndex = true }
func rebuilt(s *schema.Schema)    { s.Rebuild = true }
func unclaimed(s *schema.Schema)  { s.Existing.Unclaimed, s.Adopted = true, true }
func moved(s *schema.Schema)      { s.Existing.Name.Table = "former" }
func described(s *schema.Schema)  { s.Table.Description = "Orders" }
func deletes(s *schema.Schema)    { s.Removal = plan.DeleteRows }
func marks(s *schema.Schema)      { s.Removal, s.Marks = plan.MarkDeleted, true }
func ignores(s *schema.Schema)    { s.Removal = plan.IgnoreDeletes }
func follows(s *schema.Schema)    { s.Rules.Removal = s.Removal }
func hashed(s *schema.Schema)     { s.Stamps = []driver.Field{driver.HashField} }
func mends(s *schema.Schema)      { s.Mends = true }
func identified(s *schema.Schema) { s.Identity = s.Columns }

func names(operations []strategy.Operation) string {
	var list []string
	for _, operation := range operations {
		list = append(list, reflect.TypeOf(operation).Name())
	}
	return strings.Join(list, " ")
}

var (
	rows     = strategy.Input{}
	backfill = strategy.Input{Backfill: true}
	whole    = strategy.Input{Kind: strategy.Comparison, Complete: true}
	diverged = strategy.Input{Kind: strategy.Comparison, Complete: true, Diverged: true}
	recent   = strategy.Input{Kind: strategy.Comparison, Complete: true, Partial: true, Tracked: true}
	byHash   = strategy.Input{Kind: strategy.Comparison, Complete: true, Partial: true, Hashes: []int64{1}}
	changes  = strategy.Input{Kind: strategy.Changes}
)

func TestWrite(t *testing.T) {
	const deduplicated = "Stage RefuseNullKeys Deduplicate "
	for i, c := range []struct {
		table *schema.Schema
		in    strategy.Input
		want  string
	}{
		{table(plan.Replace), rows, "Insert"},
		{table(plan.Append, noCursor), rows, "Insert"},
		{table(plan.Append), rows, "Stage AppendNew"},
		{table(plan.Append), strategy.Input{Unfilled: []string{"id"}}, "Stage Refill AppendNew"},
		{table(plan.Append), backfill, "DeleteRange Insert"},
		{table(plan.DeleteInsert), rows, "Stage Reconcile"},
		{table(plan.DeleteInsert, missing), rows, "Insert"},
		{table(plan.Merge, missing), rows, "Insert"},
		{table(plan.Merge, missing), backfill, "Stage Upsert"},
		{table(plan.Merge), rows, "Stage Upsert"},
		{table(plan.Merge, missing), strategy.Input{Continues: true}, "Stage Upsert"},
		{table(plan.SCD2), strategy.Input{Unfilled: []string{"id"}}, "Stage Refresh AddVersions"},
		{table(plan.Merge, missing, repeats), rows, deduplicated + "Upsert"},
		{table(plan.Merge, repeats), rows, deduplicated + "DropUndated Upsert"},
		{table(plan.Merge, repeats), backfill, deduplicated + "DropOutdated Upsert"},
		{table(plan.Merge, deletes), whole, "Findings Stage FindAbsent RemoveAbsent Upsert"},
		{table(plan.Merge, marks, hashed), recent, "Findings Stage FindAbsent Track Refresh RemoveAbsent Upsert"},
		{table(plan.Merge, repeats, ignores), byHash, "Findings " + deduplicated + "RefuseOutsiders Upsert"},
		{
			table(plan.Merge, repeats, ignores), recent,
			"Findings " + deduplicated + "DropUndated FindAbsent Track Upsert",
		},
		{table(plan.SCD2), whole, "Findings Stage FindAbsent RemoveAbsent AddVersions"},
		{table(plan.Replace, mends), byHash, "Findings Stage Reconcile"},
		{table(plan.Replace, mends, identified), byHash, "Findings Stage FindAbsent RemoveAbsent Upsert"},
		{table(plan.Append), whole, "Findings Stage AppendNew"},
		{table(plan.Merge, deletes), rows, "Stage Upsert"},
		{table(plan.Merge, ignores), whole, "Findings Stage Upsert"},
		{table(plan.Merge, noCursor), changes, "Stage RefuseNullKeys ApplyChanges"},
		{table(plan.SCD2), rows, "Stage AddVersions"},
	} {
		if got := names(strategy.Write(c.table, c.in)); got != c.want {
			t.Errorf("%d, %s: got %s, want %s", i, c.table.Strategy, got, c.want)
		}
	}
}

func TestLoadShapesTheTableFirst(t *testing.T) {
	for want, s := range map[string]*schema.Schema{
		"CreateTable SetComment Insert AddIndex": table(plan.Merge, missing, indexed, described),
		"RenameTable AlterTable Stage Upsert":    table(plan.Merge, moved),
		"AdoptTable ClearTable Insert":           table(plan.Replace, unclaimed),
		"ClearTable Insert":                      table(plan.Merge, rebuilt),

		"CreateTable AddIndex Stage RefuseNullKeys Deduplicate Upsert": table(plan.Merge, missing, indexed, repeats),
	} {
		if got := names(strategy.Load(s, 10, []strategy.Input{rows})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEffectsShowWhatIsLost(t *testing.T) {
	counted := func(added, gone int64) []strategy.Input {
		in := whole
		in.Found = &plan.Counted{Differences: plan.Differences{New: added, Gone: gone}, Lacking: added, Surplus: gone}
		return []strategy.Input{in}
	}
	for i, c := range []struct {
		table  *schema.Schema
		inputs []strategy.Input
		want   string
	}{
		{table(plan.Replace), []strategy.Input{{Due: new(int64(10))}}, "replace=10"},
		{table(plan.Replace), []strategy.Input{{Due: new(int64(3))}}, "shrink_table=7 replace=3"},
		{table(plan.Replace, unclaimed), []strategy.Input{rows}, "adopt_table delete_all_rows replace"},
		{table(plan.Merge, rebuilt), []strategy.Input{rows}, "rebuild_table=10 merge"},
		{table(plan.DeleteInsert), []strategy.Input{rows}, "delete_insert"},
		{table(plan.DeleteInsert), []strategy.Input{{Complete: true}}, "delete_missing_rows delete_insert"},
		{table(plan.Merge, marks), counted(1, 2), "new_rows=1 gone_rows=2 mark_missing_rows=2 merge"},
		{table(plan.Merge, deletes), counted(1, 0), "new_rows=1 merge"},
		{table(plan.Replace, mends), counted(1, 3), "new_rows=1 gone_rows=3 shrink_table=2 replace"},
		{table(plan.Merge, deletes, follows), []strategy.Input{changes, whole}, "merge compare_table"},
		{table(plan.Append), []strategy.Input{rows, backfill}, "append backfill_by_range"},
		{table(plan.Merge, indexed), []strategy.Input{rows, backfill}, "add_index merge backfill_by_key"},
		{table(plan.Merge, deletes), []strategy.Input{diverged, changes}, "compare_table delete_missing_rows merge"},
		{table(plan.Merge, marks), []strategy.Input{diverged}, "compare_table mark_missing_rows merge"},
	} {
		var effects []string
		for _, effect := range strategy.Effects(strategy.Load(c.table, 10, c.inputs)) {
			shown := string(effect.Kind)
			if effect.Rows != nil {
				shown += fmt.Sprint("=", *effect.Rows)
			}
			effects = append(effects, shown)
		}
		if got := strings.Join(effects, " "); got != c.want {
			t.Errorf("%d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestOnlyACompleteReadClosesAbsentKeys(t *testing.T) {
	for _, complete := range []bool{false, true} {
		operations := strategy.Write(table(plan.SCD2), strategy.Input{Kind: strategy.Comparison, Complete: complete})
		if strategy.Has[strategy.RemoveAbsent](operations) != complete {
			t.Errorf("complete %v: got %+v", complete, operations)
		}
	}
}

package plan_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dataload/engine/plan"
)

func TestTargetName(t *testing.T) {
	shop, lower := plan.Source{Name: "Shop"}, plan.Source{Name: "Shop", Schema: "Land", NameCase: plan.LowerCase}
	for want, table := range map[string]plan.Table{
		"raw.Shop__Orders":  {Source: shop, Table: "public.Orders"},
		"raw.Shop__totals":  {Source: shop, Table: "totals"},
		"raw.Shop__a.b":     {Source: shop, Table: "public.a.b"},
		"Land.shop__orders": {Source: lower, Table: "public.Orders"},
		"Land.Mine":         {Source: lower, Table: "public.Orders", TargetTable: "Mine"},
	} {
		if got := table.Target().String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDefaultsComeFromTheTableThenTheSource(t *testing.T) {
	source := plan.Source{WriteStrategy: plan.Append, LoadWhen: plan.Always, Read: plan.Read{Threads: 8, FetchRows: 9}}
	source.Verify, source.OnMissing = plan.VerifyNever, plan.DeleteRows
	got := plan.Table{Source: source, LoadWhen: plan.Triggered, Read: plan.Read{Threads: 2}}.WithDefaults()
	want := plan.Table{
		Source: source, WriteStrategy: plan.Append, LoadWhen: plan.Triggered, Read: plan.Read{Threads: 2, FetchRows: 9},
		RowSecurity: plan.RefuseRowSecurity, NullCursor: plan.IncludeNulls, OnSchemaChange: plan.Evolve,
		Verify: plan.VerifyNever, OnMissing: plan.DeleteRows, OnDestroy: plan.KeepTable,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangeRowsAreMergedInTheirOrder(t *testing.T) {
	got := plan.Table{
		Source: plan.Source{WriteStrategy: plan.Append}, Changes: plan.Changes{From: plan.FromRows, OrderColumn: "seq"},
	}.WithDefaults()
	if got.WriteStrategy != plan.Merge || got.CursorColumn != "seq" || got.NullCursor != plan.FailOnNulls ||
		got.Changes.OnDelete != plan.DeleteRows {
		t.Errorf("got %+v", got)
	}
}

func TestDefaultOperationsGiveWayToListedOnes(t *testing.T) {
	for want, changes := range map[string]plan.Changes{
		"[i u insert update upsert] [d delete]": {},
		"[i insert update upsert] [u]":          {DeleteValues: []string{" U "}},
		"[d] [delete]":                          {UpsertValues: []string{"D"}},
	} {
		if got := fmt.Sprint(changes.Operations()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTableNames(t *testing.T) {
	const withSchema = "{source}__{schema}__{table}"
	for _, c := range []struct{ pattern, table, schema, want string }{
		{"", "public.t", "", "s__t"},
		{"", "sales.a.b", "", "s__a.b"},
		{"", "app.v2.t", "app.v2", "s__t"},
		{withSchema, "app.v2.t", "app.v2", "s__app.v2__t"},
		{withSchema, "t", "", "s__t"},
		{"{schema}_{table}", "t", "", "t"},
		{"{table}__{schema}", "t", "", "t"},
		{"{table}", "public.{source}", "", "{source}"},
	} {
		source := plan.Source{Name: "s", TableNames: c.pattern}
		table := plan.Table{Source: source, Table: c.table, SourceSchema: c.schema}
		if got := table.Target().Table; got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

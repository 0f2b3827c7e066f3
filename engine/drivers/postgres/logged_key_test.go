//go:build cgo

package postgres_test

import (
	"testing"

	"terraform-provider-dataload/engine/plan"
)

func TestTheReplicaIdentityIsTheDefaultKey(t *testing.T) {
	f := follow(t, `create table t (a int not null, b int not null, narrower int not null unique);
		create unique index u on t (b, a); alter table t replica identity using index u;
		insert into t values (1, 1, 1), (1, 2, 2)`)
	f.Table.Changes, f.Table.Source.Changes = plan.Changes{}, f.Table.Changes
	inheriting := f.Table
	for name, edit := range map[string]func(){
		"another key":     func() { f.Table.UniqueKey = []string{"narrower"} },
		"a part left out": func() { f.Table.ExcludeColumns = []string{"a"} },
	} {
		if edit(); !f.Propose().WithoutChanges {
			t.Errorf("the source's changes reach a table with %s", name)
		}
		f.Table = inheriting
	}
	f.WantPlan("merge on (b, a)")
	f.Load()
	f.SQL("update t set a = 5, narrower = 7 where b = 1; delete from t where b = 2")
	f.Load()
	f.WantRows("select a, b, narrower from raw.s__t", "5|1|7")
	f.WantIdle()
}

package postgres_test

import (
	"slices"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

func TestNullsUnderANotNullThatIsNotValid(t *testing.T) {
	t.Parallel()
	r := loadtest.New(t, testenv.NewNewestPostgresDatabase(t), testenv.NewPostgresDatabase(t))
	r.SQL("create table t (id int, c int); insert into t values (1, 1), (2, null)")
	r.SQL("alter table t add constraint late not null c not valid")
	r.Table.CursorColumn, r.Table.WriteStrategy, r.Table.UniqueKey = "c", plan.Merge, []string{"id"}
	r.Load()
	r.SQL("insert into t values (3, 3)")
	r.Load()
	r.WantRows("select id, c from raw.s__t order by id", "1|1", "2|NULL", "3|3")
	r.WantIdle()
}

// Neither extension can be installed, so each case has the catalog that it would make.
func TestTablesWhoseRowsHaveNoAddress(t *testing.T) {
	t.Parallel()
	const (
		fill      = "insert into t select i, repeat('x', 1000) from generate_series(1, 2500) i; analyze;"
		extension = "insert into pg_extension values (99999, "
		installed = ", 10, 11, false, '1', null, null);"
	)
	for name, c := range map[string]struct {
		setup            string
		addressed, keyed bool
	}{
		"a heap":      {"", true, true},
		"plain heirs": {"create table chunk () inherits (t)", true, false},
		"a hypertable": {extension + "'timescaledb'" + installed + `create table chunk () inherits (t);
			create schema timescaledb_information; create view timescaledb_information.hypertables as
			select 'public'::name hypertable_schema, 't'::name hypertable_name`, false, true},
		"a distributed table": {extension + "'citus'" + installed + `insert into pg_depend
			values ('pg_class'::regclass, 't'::regclass, 0, 'pg_extension'::regclass, 99999, 0, 'n')`, false, true},
		"another access method": {`create access method other type table handler heap_tableam_handler;
			alter table t set access method other`, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			database := testenv.NewPostgresDatabase(t)
			must(t, database.Exec("create table t (id int primary key, v text);"+fill+c.setup))
			relation, err := open(t, driver.Config{URL: database.URL()}).Select(t.Context(),
				driver.Selection{Table: "t", Threads: 2})
			must(t, err)
			defer relation.Close()
			parts, err := relation.Abilities().Split(t.Context(), ids)
			must(t, err)
			hasher, err := relation.Abilities().HashRows(t.Context(), ids.Fields)
			must(t, err)
			key := relation.Describe().PrimaryKey
			if len(parts) > 1 != c.addressed || hasher.Era != "" != c.addressed ||
				slices.Equal(key, []string{"id"}) != c.keyed {
				t.Errorf("it has %d parts, hashes of the era %q, and the key %q", len(parts), hasher.Era, key)
			}
		})
	}
}

func TestAHypertablesChunksArePartitions(t *testing.T) {
	t.Parallel()
	database := testenv.NewPostgresDatabase(t)
	must(t, database.Exec("create table t (id int); create schema _timescaledb_internal; "+
		"create table _timescaledb_internal.chunk () inherits (t)"))
	tables, err := open(t, driver.Config{URL: database.URL()}).Tables(t.Context())
	must(t, err)
	if len(tables) != 2 || tables[0].Name.Table != "chunk" || !tables[0].Partition || tables[1].Partition {
		t.Errorf("got %+v", tables)
	}
}

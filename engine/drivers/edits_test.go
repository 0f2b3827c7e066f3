//go:build cgo

package drivers_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/testenv"
)

const fourOrders = `create table orders (id integer primary key, v varchar(9));
	insert into orders values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
	create table orders_changes (change_id integer, operation varchar(9), id integer);
	insert into orders_changes values (1, 'I', 4)`

// edit runs statements in the target, which call its table "$".
func (r route) edit(statements string) {
	r.Helper()
	r.Must(r.Close())
	r.TargetSQL(strings.ReplaceAll(statements, "$", r.Table.Target().String()))
}

// undoEdits loads fourOrders by their changes. record returns the statement that puts an order among those.
func (r route) undoEdits(record func(changeID, id string) string) {
	r.change(fourOrders)
	r.level("id, v", "1|a", "2|b", "3|c", "4|d")
	r.edit("update $ set v = 'edited' where id = 1; delete from $ where id = 2; insert into $ (id, v) values (9, 'z')")
	wantCounted(r.Rig, plan.Differences{Edited: 3})
	r.level("id, v", "1|a", "2|b", "3|c", "4|d")
	if found := r.LastLoad().Found; found == nil || *found != (plan.Differences{Edited: 3}) {
		r.Fatalf("the history has %+v", found)
	}

	r.change("update orders set v = 'new' where id = 3;" + record("2", "3"))
	r.edit("update $ set v = 'edited' where id in (3, 4); insert into $ (id, v) values (1, 'repeated')")
	r.WantPlan("1 change is waiting")
	r.level("id, v", "1|a", "2|b", "3|new", "4|d")

	// The table has kept its place in the changes.
	r.change("update orders set v = 'last' where id = 2;" + record("3", "2"))
	r.WantPlan("1 change is waiting", "!then everything")
	r.level("id, v", "1|a", "2|last", "3|new", "4|d")
}

func TestEditsInTheTargetOfTheWAL(t *testing.T) {
	routes := []string{"postgres with its log into postgres", "postgres with its log into duckdb"}
	onRoutes(t, routes, func(r route) {
		r.Table.Changes = plan.Changes{From: plan.FromWAL}
		r.undoEdits(func(string, string) string { return "" })
		if read := r.LastLoad().RowsRead; read != 1 {
			r.Fatalf("read %d rows for one change", read)
		}
	})
}

func TestEditsInTheTargetOfAChangeTable(t *testing.T) {
	onRoutes(t, []string{"postgres into duckdb", "mariadb into postgres"}, func(r route) {
		r.undoEdits(func(changeID, id string) string {
			return "insert into orders_changes values (" + changeID + ", 'U', " + id + ")"
		})
	})
}

func TestChangesThatATriggerMissed(t *testing.T) {
	onRoutes(t, []string{"postgres into postgres", "mariadb into duckdb", "sqlite into mariadb"}, func(r route) {
		r.change(fourOrders)
		r.Load()
		r.change("update orders set v = 'missed' where id = 1; delete from orders where id = 2; " +
			"insert into orders values (5, 'e')")
		wantCounted(r.Rig, plan.Differences{New: 1, Changed: 1, Gone: 1})
		r.level("id, v", "1|missed", "3|c", "4|d", "5|e")

		r.change("update orders set v = 'both' where id in (3, 4); insert into orders_changes values (2, 'U', 3)")
		r.WantPlan("1 change is waiting")
		r.level("id, v", "1|missed", "3|both", "4|both", "5|e")
	})
}

func TestAnEditBetweenThePlanAndTheApplyIsMended(t *testing.T) {
	onRoutes(t, []string{"postgres into postgres", "postgres into duckdb", "mariadb into mariadb"}, func(r route) {
		r.Table.Changes = plan.Changes{}
		r.change(fourOrders)
		r.Load()
		r.change("insert into orders values (5, 'e')")
		proposal := r.Propose()
		r.edit("delete from $ where id = 1; update $ set v = 'edited' where id = 2; " +
			"insert into $ (id, v) values (3, 'repeated')")
		_, err := r.Apply(r.Context(), proposal)
		r.Must(err)
		r.want("id, v", "1|a", "2|b", "3|c", "4|d", "5|e")
		r.WantIdle()
	})
}

func TestAnEditDuringAWholeComparisonIsNotTakenForTheLoads(t *testing.T) {
	onRoutes(t, []string{"postgres into postgres"}, func(r route) {
		r.Table.Changes = plan.Changes{}
		r.change(fourOrders)
		r.Load()
		// The writer commits once the load has staged its rows, and waits for it.
		loadDuring := func(edit string) {
			r.edit("update $ set v = 'edited' where id = 1")
			proposal, table := r.Propose(), r.Table.Target().String()
			writer, err := r.Target.(testenv.PostgresDatabase).Connect()
			r.Must(err)
			begin := "set statement_timeout = '60s'; begin; " + strings.ReplaceAll(edit, "$", table)
			r.Must(writer.Exec(r.Context(), begin).Close())
			committed := make(chan error)
			go func() {
				committed <- errors.Join(writer.Exec(context.Background(), `do $$ begin
					while not exists (select from pg_locks where relation = '`+table+`'::regclass and not granted
					  and mode = 'ShareRowExclusiveLock') loop perform pg_sleep(0.01); end loop;
					end $$; commit`).Close(), writer.Close(context.Background()))
			}()
			_, err = r.Apply(r.Context(), proposal)
			r.Must(errors.Join(err, <-committed))
		}
		loadDuring("update $ set v = 'late' where id = 2")
		r.want("id, v", "1|a", "2|b", "3|c", "4|d")
		r.WantIdle()

		loadDuring("insert into $ (id, v) values (3, 'c')")
		if !r.Propose().Loads {
			r.Fatal("the plan is empty, though a row is there twice")
		}
		r.level("id, v", "1|a", "2|b", "3|c", "4|d")
	})
}

// wantEditNoticed loads a change, during which another writer edits the table, and then lets one more load mend that.
func (r route) wantEditNoticed(stopEditing string, rows ...string) {
	r.Helper()
	r.Load()
	r.edit(stopEditing)
	if !r.Propose().Loads {
		r.Fatal("the plan is empty, though the table was edited during the load")
	}
	r.level("id, v", rows...)
}

// A trigger stands in for the other writer, since it writes at just the moment when the rows have been compared.
func TestAnEditToARowThatWasReadAgainIsNotTakenForTheLoads(t *testing.T) {
	const editor = `create function edit() returns trigger language plpgsql
		  as 'begin update $ set v = ''edited'' where id = 4; return null; end';
		create trigger edit after insert on $ for each row when (new.id = 5) execute function edit()`
	t.Parallel()
	for name, settings := range map[string]func(*plan.Table){
		"merge":         func(*plan.Table) {},
		"delete_insert": func(table *plan.Table) { table.UniqueKey, table.WriteStrategy = nil, plan.DeleteInsert },
		"scd2":          func(table *plan.Table) { table.WriteStrategy = plan.SCD2 },
		"append":        func(table *plan.Table) { table.UniqueKey, table.WriteStrategy = nil, plan.Append },
		"append without stamps": func(table *plan.Table) {
			table.UniqueKey, table.WriteStrategy, table.NoMetadataColumns = nil, plan.Append, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			onRoutes(t, []string{"postgres into postgres"}, func(r route) {
				r.Table.Changes, r.Table.CursorColumn = plan.Changes{}, "id"
				settings(&r.Table)
				r.change(strings.Replace(fourOrders, " primary key", "", 1))
				r.Load()
				r.edit(editor)
				r.change("insert into orders values (5, 'e')")
				r.Load()
				r.edit("drop trigger edit on $")
				wantCounted(r.Rig, plan.Differences{Edited: 1})
				r.Load()
				r.WantIdle()
				r.WantRows("select count(*) from "+r.Table.Target().String()+" where v = 'd'", "1")
			})
		})
	}
}

func TestAnEditToAnAdoptedTableThatIsAppendedToIsNoticed(t *testing.T) {
	onRoutes(t, []string{"postgres into postgres"}, func(r route) {
		r.Table.Changes, r.Table.UniqueKey, r.Table.AdoptExisting = plan.Changes{}, nil, true
		r.Table.CursorColumn, r.Table.WriteStrategy = "id", plan.Append
		r.change(fourOrders)
		r.edit("create schema " + r.Table.Target().Schema + "; create table $ (id integer, v varchar(9))")
		r.Load()
		r.edit(`delete from $ where id = 1;
			create function edit() returns trigger language plpgsql
			  as 'begin delete from $ where id = 2; return null; end';
			create trigger edit after insert on $ for each row execute function edit()`)
		r.wantEditNoticed("drop trigger edit on $", "1|a", "2|b", "3|c", "4|d")
	})
}

func TestAnInsertDuringAWholeComparisonInMySQLIsNoticed(t *testing.T) {
	onRoutes(t, []string{"postgres into mariadb"}, func(r route) {
		r.Table.Changes = plan.Changes{}
		r.change(fourOrders)
		r.Load()
		// The load's insert of the first row waits until the other writer has inserted its own.
		r.edit(`update $ set v = 'edited' where id = 2; delete from $ where id = 1;
			create trigger $_gate after insert on $ for each row if new.id = 1 then
			  do get_lock('$ arrived', 0);
			  while is_free_lock('$ written') do do sleep(0.01); end while;
			  do release_lock('$ arrived');
			end if`)
		written := make(chan error)
		go func() {
			written <- r.Target.Exec(strings.ReplaceAll(`set statement max_statement_time = 60 for begin not atomic
				while is_free_lock('$ arrived') do do sleep(0.01); end while;
				insert into $ (id, v) values (9, 'z'); commit;
				do get_lock('$ written', 0);
				while is_used_lock('$ arrived') do do sleep(0.01); end while;
				end`, "$", r.Table.Target().String()))
		}()
		r.wantEditNoticed("drop trigger $_gate", "1|a", "2|b", "3|c", "4|d")
		r.Must(<-written)
	})
}

func TestARowThatGotItsHashLateIsStillMissed(t *testing.T) {
	onRoutes(t, []string{"postgres into sqream", "postgres into duckdb"}, func(r route) {
		r.Table.Changes = plan.Changes{}
		r.change(fourOrders)
		r.Load()
		r.edit("update $ set _dataload_hash = null; update $ set v = 'edited' where id = 1")
		r.level("id, v", "1|a", "2|b", "3|c", "4|d")
		r.WantRows("select count(_dataload_hash) from "+r.Table.Target().String(), "4")
		r.change("delete from orders where id = 2")
		r.level("id, v", "1|a", "3|c", "4|d")
	})
}

func TestAWarehouseComparesAgainAfterAnEditDuringALoad(t *testing.T) {
	onRoutes(t, []string{"postgres into postgres odbc"}, func(r route) {
		r.Table.Changes = plan.Changes{}
		r.change(fourOrders)
		r.Load()
		// Each scratch table that the load makes comes with another edit.
		r.edit("update $ set v = 'edited' where id = 1; " +
			"create function edit() returns event_trigger language plpgsql " +
			"as 'begin update $ set v = v || ''+'' where id = 2; end'; " +
			"create event trigger edit on ddl_command_end when tag in ('CREATE TABLE') execute function edit()")
		r.wantEditNoticed("drop event trigger edit", "1|a", "2|b", "3|c", "4|d")
	})
}

package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

// Both ends are Postgres, behind drivers that name themselves as the two products. It has no PARTITION clause.
func TestTheGuideFromOracleToSQream(t *testing.T) {
	r := newRig(t)
	r.sql(testenv.OracleCatalog)
	r.sql(`create schema "FIN"; set search_path = "FIN";
		create table "LEDGER" ("ENTRY_ID" numeric, "CODE" char(4), "BOOKED" timestamp);
		insert into "LEDGER" select i, 'ab', '2026-03-01 08:00:00.000001' from generate_series(1, 1000) i;
		create table "INVOICES" ("ID" int primary key, "TOTAL" numeric(9,2), "CHANGED_ON" date);
		insert into "INVOICES" values (1, 1.5, '2026-03-01');
		create table "SALES" ("ID" int);
		create table "ORDERS" ("ID" int primary key); insert into "ORDERS" values (1), (2);
		create table "ORDERS_CHANGES" ("CHANGE_ID" int, "OPERATION" char(1), "ID" int)`)
	r.sql(`alter database ` + r.source.Name + ` set search_path = "FIN", public`)
	sqream := r.loadInto("sqream")
	r.copyIn("examples/guides/oracle_to_sqream.tf")
	r.must(r.Write("local_override.tf", block("table", "sales", "partitions = null")+
		block("source", "erp", `type_overrides = { "timestamp without time zone" = "text" }`)+
		block("connection", "sqream", sqream)+
		block("connection", "erp",
			fmt.Sprintf("%s; odbc = { driver = %q }", r.sourceLogin(), testenv.FaultyODBCDriver(t, "Oracle")))))
	r.wantText(r.plan(), "create table raw.erp__ledger", "SQreamDB",
		"may see a load half done, with the table empty", "-> DATETIME")
	r.wantText(r.review(), "may see a load half done")
	r.applySaved()
	r.wantRows("select count(*), max(entry_id), min(code), min(booked) from raw.erp__ledger",
		"1000|1000|ab|2026-03-01 08:00:00.000001")

	r.sql(`update "INVOICES" set "TOTAL" = 2, "CHANGED_ON" = '2026-03-02';
		insert into "INVOICES" values (2, 3, '2026-03-02');
		delete from "ORDERS" where "ID" = 1; insert into "ORDERS_CHANGES" values (1, 'D', 1)`)
	r.wantText(r.apply(), `"succeeded: 1 new, 1 changed"`)
	r.wantRows("select sum(total), (select sum(id) from raw.erp__orders) from raw.erp__invoices", "5.00|2")
	r.wantIdle()
}

func TestAnODBCTargetWithNoDialect(t *testing.T) {
	r := newRig(t)
	r.makeRows(1)
	r.registerODBC()
	r.connect(r.sourceLogin(), r.loadInto("mariadb")+"; odbc = {}")
	r.load("")
	r.wantError("plan", "", "MariaDB cannot be loaded through ODBC",
		"SQreamDB, Snowflake, Databricks, PostgreSQL, SQLite", "remove odbc")
}

func TestAKeyThatAWarehouseRepeatsNamesTheWaysOut(t *testing.T) {
	r := newRig(t)
	r.sql("create table t (id int primary key, c int); insert into t values (1, 1), (2, 2)")
	r.registerODBC()
	r.connect(r.sourceLogin(), r.loadInto("postgres")+"; odbc = {}")
	r.load(`cursor_column = "c"; verify = "never"`)
	r.apply()
	r.targetSQL("insert into raw.shop__t select * from raw.shop__t where id = 1")
	r.sql("update t set c = 3 where id = 1")
	r.wantError("apply", "resource", "raw.shop__t has more than one row with the same key", "id = 1", "rebuild_trigger")
	r.load(`cursor_column = "c"; verify = "never"; rebuild_trigger = "1"`)
	r.apply()
	r.wantRows("select id, c from raw.shop__t order by id", "1|3", "2|2")
}

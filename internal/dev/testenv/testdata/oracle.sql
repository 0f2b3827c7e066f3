-- The parts of Oracle's catalog that a source reads, empty, and its TO_CHAR of a number or an interval.
create table all_tab_columns (owner text, table_name text, column_name text, data_type text, data_scale int, column_id serial);
create table all_dependencies (owner text, name text, type text, referenced_owner text, referenced_name text);
create table all_synonyms (owner text, synonym_name text, table_owner text, table_name text);
create table all_policies (object_owner text, object_name text, enable text, sel text);
create table all_xs_applied_policies (schema text, object text, status text, sel text);
create table all_sa_table_policies (schema_name text, table_name text, status text);
create table redaction_policies (object_owner text, object_name text, enable text);
create table redaction_columns (object_owner text, object_name text, column_name text, function_type text);
create table session_privs (privilege text);
create function to_char(numeric, text) returns text language sql as 'select $1::text';
create function to_char(interval) returns text language sql as 'select $1::text';
do $$ begin execute format('alter database %I set search_path = public, pg_catalog', current_database()); end $$;

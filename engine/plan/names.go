package plan

import (
	"cmp"
	"regexp"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// The placeholders of Source.TableNames.
const (
	SourcePlaceholder = "{source}"
	SchemaPlaceholder = "{schema}"
	TablePlaceholder  = "{table}"
)

// schemaWithSeparator matches the placeholder with what parts it from the next word, or at the end from the last.
var schemaWithSeparator = regexp.MustCompile(`[^\pL\pN}]*\{schema\}$|\{schema\}[^\pL\pN{]*`)

// TargetSchema is the schema that the source's tables are loaded into.
func (s Source) TargetSchema() string { return cmp.Or(s.Schema, "raw") }

// Target is the name of the table that is loaded.
func (t Table) Target() driver.Name {
	pattern := cmp.Or(t.Source.TableNames, SourcePlaceholder+"__"+TablePlaceholder)
	return driver.Name{
		Schema: t.Source.TargetSchema(), Table: cmp.Or(t.TargetTable, t.Source.NameCase.Apply(t.fill(pattern))),
	}
}

// SourceName divides Table into its schema and its own name. The first dot parts them, unless SourceSchema is set.
func (t Table) SourceName() driver.Name {
	if name, qualified := strings.CutPrefix(t.Table, t.SourceSchema+"."); qualified && t.SourceSchema != "" {
		return driver.Name{Schema: t.SourceSchema, Table: name}
	}
	if schema, name, qualified := strings.Cut(t.Table, "."); qualified {
		return driver.Name{Schema: schema, Table: name}
	}
	return driver.Name{Table: t.Table}
}

// fill puts the table's names into a pattern.
func (t Table) fill(pattern string) string {
	name := t.SourceName()
	if name.Schema == "" {
		pattern = schemaWithSeparator.ReplaceAllString(pattern, "")
	}
	return strings.NewReplacer(
		SourcePlaceholder, t.Source.Name, SchemaPlaceholder, name.Schema, TablePlaceholder, name.Table,
	).Replace(pattern)
}

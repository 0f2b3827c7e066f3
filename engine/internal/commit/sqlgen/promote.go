package sqlgen

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/schema"
)

// Promote carries out a draft that amends the table. Except for Adds, the statements may be run again from
// the first, wherever they were cut off.
func (t Table) Promote() []driver.Statement {
	t = t.byDraftKey()
	switch {
	case t.Draft.Way == Adds:
		return []driver.Statement{t.insertDrafted(t.isNew(""), t.Draft.Filled)}
	case t.Dialect.Warehouse.Merge:
		return []driver.Statement{t.merge()}
	case len(t.Kept) == 0:
		return []driver.Statement{t.deleteDrafted(), t.insertDrafted(t.isRow(""), t.Draft.Filled)}
	}
	return []driver.Statement{
		t.deleteDrafted(),
		t.insertDrafted(t.isKind("", carried), t.Draft.Filled, namesOf(t.Kept)),
		t.insertDrafted(t.isNew(""), t.Draft.Filled),
	}
}

// deleteDrafted deletes the rows that give way to the draft: those of its keys, or else those of its range.
func (t Table) deleteDrafted() driver.Statement {
	if t.Draft.Way == ByRange {
		return deleteFrom(t.SQL(), t.within("", t.Draft.Span))
	}
	if t.Dialect.Warehouse.DeletesByList {
		key := t.grouping("", t.Key)
		return deleteFrom(t.SQL(), "("+key+") IN (SELECT "+key+" FROM "+t.Written()+")")
	}
	table := t.SQL()
	if t.Dialect.Warehouse.BareCorrelation {
		table = t.Dialect.Quote(t.Name.Table)
	}
	return t.deleteMatches(t.SQL(), t.Written()+" "+staged, t.sameKey(staged, table))
}

// SelectDraftedKeys selects the draft's keys as text, for DeleteKeys.
func (t Table) SelectDraftedKeys() string {
	t = t.byDraftKey()
	present := each(t.Key, func(field driver.Field) string { return t.column("t", field) + " IS NOT NULL" })
	return "SELECT DISTINCT " + list(t.printed(t.Key)) + " FROM " + t.Written() + " t" + where(present...)
}

// DeleteKeys deletes the rows of some of the draft's keys, which it writes as literals.
func (t Table) DeleteKeys(keys []driver.Row) driver.Statement {
	t = t.byDraftKey()
	matches := make([]string, len(keys))
	for i, key := range keys {
		equalities := make([]string, len(t.Key))
		for j, field := range t.Key {
			equalities[j] = t.column("", field) + " = " + t.Dialect.Literal(field.Type, key[j].String)
		}
		matches[i] = "(" + and(equalities...) + ")"
	}
	return deleteFrom(t.SQL(), strings.Join(matches, " OR "))
}

// CountSuperseded counts the pairs of a row of the table and one of the draft that have the same key.
func (t Table) CountSuperseded() string {
	t = t.byDraftKey()
	return "SELECT " + t.count("*") + " FROM " + t.SQL() + " t JOIN " + t.Written() + " s ON " + t.sameKey("s", "t")
}

// insertDrafted copies the draft's rows that meet a condition. The columns that it does not name get their defaults.
func (t Table) insertDrafted(condition string, names ...[]string) driver.Statement {
	columns := slices.Concat(names...)
	return t.insertInto(t.SQL(), columns, "SELECT "+list(t.quoted("", columns))+" FROM "+t.Written()+where(condition))
}

func (t Table) merge() driver.Statement {
	inserts := func(condition string, names ...[]string) string {
		return " WHEN NOT MATCHED AND " + condition + " THEN INSERT (" + list(t.quoted("", names...)) + ") VALUES (" +
			list(t.quoted("s", names...)) + ")"
	}
	added := inserts(t.isRow("s"), t.Draft.Filled)
	if len(t.Kept) > 0 {
		added = inserts(t.isKind("s", carried), t.Draft.Filled, namesOf(t.Kept)) + inserts(t.isNew("s"), t.Draft.Filled)
	}
	if t.Draft.Way == ByRange {
		// The one removed row matches the whole range, by an equality that can be hashed.
		// For the whole table that too must name one of its columns, or the join would be a loop within a loop.
		within, column := t.within("t", t.Draft.Span), t.quoted("t", t.Draft.Filled)[0]
		inRange := cmp.Or(within, column+" IS NULL OR "+column+" IS NOT NULL")
		matches := and(t.isKind("s", "CASE WHEN "+inRange+" THEN "+removed+" END"), within)
		return t.mergeDraft(matches, " WHEN MATCHED THEN DELETE"+added)
	}
	matches := t.sameKey("s", "t")
	if t.Draft.Way == ByHash {
		return t.mergeDraft(and(matches, t.isKind("s", removed)), " WHEN MATCHED THEN DELETE"+added)
	}
	if t.Versioned {
		justClosed := t.column("t", schema.ValidTo) + " = " + t.Dialect.Literal(schema.ValidTo.Type, t.Draft.Moment)
		matches = and(matches, "("+t.current("t")+" OR "+justClosed+")",
			"("+t.Dialect.NotDistinct(t.column("s", schema.ValidFrom), t.column("t", schema.ValidFrom))+")")
	}
	actions := " WHEN MATCHED AND " + t.isKind("s", removed) + " THEN DELETE"
	others := slices.DeleteFunc(slices.Clone(t.Draft.Filled), func(name string) bool {
		return slices.ContainsFunc(t.Key, func(key driver.Field) bool { return key.Name == name })
	})
	if len(others) > 0 {
		actions += " WHEN MATCHED THEN UPDATE SET " + assignments("", t.quoted("", others), t.quoted("s", others))
	}
	return t.mergeDraft(matches, actions+added)
}

// Seal completes a draft before its intent is recorded.
func (t Table) Seal() Statement {
	switch merges := t.Dialect.Warehouse.Merge; {
	case merges && t.Draft.Way == ByRange:
		return Statement{Write: t.insertInto(t.Written(), []string{DraftKind.Name}, "VALUES ("+removed+")")}
	case !merges && t.Draft.Way == ByKey && t.Versioned:
		// The DELETE goes by the key alone, so it takes the closed versions too.
		keys := "(SELECT " + list(t.distinctKey()) +
			" FROM " + t.Written() + " GROUP BY " + t.grouping("", t.Key) + ")"
		return t.carry(nil, nil,
			" JOIN "+keys+" k ON "+t.sameKey("k", "t")+where(t.column("t", schema.ValidTo)+" IS NOT NULL"), Nothing)
	}
	return Statement{}
}

// CountPromoted counts the table's rows that have the draft's Moment, or all of them if there is none.
func (t Table) CountPromoted() string {
	count := "SELECT " + t.count("*") + " FROM " + t.SQL()
	if t.Draft.Moment == "" {
		return count
	}
	return count + where(t.column("", schema.LoadedAt)+" = "+t.Dialect.Literal(schema.LoadedAt.Type, t.Draft.Moment))
}

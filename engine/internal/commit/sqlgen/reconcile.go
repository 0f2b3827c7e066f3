package sqlgen

import (
	"cmp"
	"fmt"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

// A table with no key has no way to name one of its rows. So its rows in a scope are paired with the staged ones, in a
// scratch table that says what becomes of each. If any is to change, the scope is then written again from there.

const (
	side       = "_dataload_side"
	pairSize   = "_dataload_pair"
	formerHash = "_dataload_former"
)

// Fate is what becomes of a row.
type Fate int

// The fates.
const (
	// Stays and Refreshed are for a row of the table that has a staged twin. The second takes values from that.
	Stays Fate = iota
	Refreshed
	// Lost is for a row of the table that has none, and Added for a staged row that has none.
	Lost
	Added
)

// Fates counts the rows of each Fate.
type Fates [Added + 1]int64

var fate = driver.Field{Name: "_dataload_fate", Type: driver.Type{Kind: driver.Integer}}

// PairedFields are the columns of the scratch table that Pair fills.
func (t Table) PairedFields() []driver.Field { return append(t.everyField(), fate) }

// Pair fills that table. Two rows are twins if they are identical, some unfilled columns aside. It sorts the two sides
// together, since a join on every column is quadratic in some databases.
func (t Table) Pair(stage, paired string, scope Scope, unfilled []string) Statement {
	all := t.everyField()
	compared, taken := t.divided(unfilled)
	refreshed, former := "1 = 0", "0"
	if t.Hashed() {
		taken, former = append(taken, driver.HashField), t.heldHash("n")
		refreshed = formerHash + " <> " + t.heldHash("n")
	}
	if len(unfilled) > 0 {
		refreshed = "1 = 1"
	}
	read := each(all, func(field driver.Field) string {
		if slices.Contains(t.Carried(), field) {
			return t.column("n", field)
		}
		return "NULL"
	})
	both := "(SELECT " + list(t.columns("n", all)) + ", 0 AS " + side + " FROM " + t.SQL() + " n" +
		where(t.live("n"), t.inScope("n", scope)) + " UNION ALL SELECT " + list(read) + ", 1 FROM " + stage + " n)"
	oldestFirst := side
	if slices.Contains(t.Stamps, schema.LoadedAt) {
		oldestFirst = t.column("n", schema.LoadedAt)
	}
	numbered := "(SELECT n.*, ROW_NUMBER() OVER (PARTITION BY " + list(t.alike("n", compared), []string{side}) +
		" ORDER BY " + oldestFirst + ") AS " + copyNumber + " FROM " + both + " n)"
	pair := "PARTITION BY " + list(t.alike("n", compared), []string{copyNumber})
	values := each(all, func(field driver.Field) string {
		if !slices.Contains(taken, field) {
			return t.column("n", field)
		}
		return "FIRST_VALUE(" + t.column("n", field) + ") OVER (" + pair + " ORDER BY " + side + " DESC) AS " +
			t.column("", field)
	})
	pairs := "(SELECT " + list(values) + ", " + side + ", " + former + " AS " + formerHash +
		", COUNT(*) OVER (" + pair + ") AS " + pairSize + " FROM " + numbered + " n)"
	decided := fmt.Sprintf("CASE WHEN %s = 1 THEN %d WHEN %s = 1 THEN %d WHEN %s THEN %d ELSE %d END",
		side, Added, pairSize, Lost, refreshed, Refreshed, Stays)
	rows := "SELECT " + list(t.columns("n", all)) + ", " + decided + " FROM " + pairs + " n" +
		where(side+" = 0 OR "+pairSize+" = 1")
	return Statement{Write: t.insertInto(paired, namesOf(t.PairedFields()), rows)}
}

func (t Table) hasFate(comparison string, f Fate) string {
	return fmt.Sprintf("%s %s %d", t.column("s", fate), comparison, f)
}

// CountFates selects the Fates.
func (t Table) CountFates(paired string) string {
	var counts []string
	for f := range Added + 1 {
		counts = append(counts, t.count("CASE WHEN "+t.hasFate("=", f)+" THEN 1 END"))
	}
	return "SELECT " + list(counts) + " FROM " + paired + " s"
}

// Reconcile carries the fates out. With removes unset, lost rows stay as they are. It tallies only the added rows.
func (t Table) Reconcile(
	paired string, scope Scope, fates Fates, removes bool, moment string,
) (statements []Statement) {
	if fates[Refreshed] > 0 || fates[Lost] > 0 && removes {
		all := t.everyField()
		values := t.columns("s", all)
		staying := t.hasFate("<", Added)
		if removes {
			staying = t.hasFate("<", Lost)
		}
		statements = append(t.clearScope(scope), t.putBack(values, paired+" s"+where(staying)))
		if removes && fates[Lost] > 0 && t.Removal == plan.MarkDeleted {
			names, marks := t.marking(moment)
			for i, name := range names {
				values[slices.Index(t.columns("", all), name)] = marks[i]
			}
			statements = append(statements, t.putBack(values, paired+" s"+where(t.hasFate("=", Lost))))
		}
	}
	if fates[Added] == 0 {
		return statements
	}
	return append(statements, t.insert(paired, t.hasFate("=", Added)))
}

// clearScope deletes the live rows in a scope. A draft takes the place of the others too, so it gets copies of them.
func (t Table) clearScope(scope Scope) (statements []Statement) {
	if t.Draft == nil {
		return []Statement{{Write: deleteFrom(t.SQL(), t.live(t.SQL()), t.inScope(t.SQL(), scope))}}
	}
	t.Draft.Way, t.Draft.Span = ByRange, scope.Span
	carries := "NOT (" + cmp.Or(t.live("s"), "1 = 1") + ")"
	if scope.Hashes != "" {
		t.Draft.Way, scope.Span = ByHash, driver.Range{}
		hash := []driver.Field{driver.HashField}
		statements = append(statements, t.note(removed, namesOf(hash), t.columns("", hash), scope.Hashes, Nothing))
	}
	if !t.Marks {
		return statements
	}
	return append(statements,
		t.putBack(t.columns("s", t.everyField()), t.SQL()+" s"+where(carries, t.inScope("s", scope))))
}

// putBack adds rows that the table has had, with a value for every column.
func (t Table) putBack(values []string, from string) Statement {
	names := namesOf(t.everyField())
	if t.Draft != nil {
		return t.note(carried, names, values, from, Nothing)
	}
	return Statement{Write: t.insertInto(t.SQL(), names, t.Dialect.InsertClause+" SELECT "+list(values)+" FROM "+from)}
}

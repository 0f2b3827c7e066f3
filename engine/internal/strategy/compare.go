package strategy

import (
	"errors"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// Scope is some of a table's live rows: those in a range of the cursor, and unless Hashes is nil, only those that hold
// one of them. A row with no hash counts as holding zero.
type Scope struct {
	Span   driver.Range
	Hashes []int64
	// Keys, if set, narrow the rows to those whose one key column has one of them. Only a query takes them.
	Keys []int64
}

// The errors by which a commit asks for the load to begin again in another way. It has changed no row.
var (
	// ErrCompareWhole says that the rows which were nominated do not decide the outcome.
	ErrCompareWhole = errors.New("the whole table must be compared")
	// ErrNeedsMarks says that the table must first gain _deleted_at.
	ErrNeedsMarks = errors.New("the table needs _deleted_at")
)

// The operations of a comparison.
type (
	// Findings only tells the plan what differs.
	Findings struct{ Found []plan.Effect }
	// Track has the commit work out how the operations that follow change the table's sum. They touch only rows that
	// have a staged or an absent key, or with no key, rows in the Scope.
	Track struct {
		Shows
		Scope Scope
		// OnlyAdds is set when they change and delete no row.
		OnlyAdds bool
		// WritesAll is set when they write the row of every such key, which undoes any edit to it.
		WritesAll bool
	}
	// Guard keeps other writers out of the table until the commit, or else notices them. The table's sum would
	// otherwise take in an edit that comes after its row was compared.
	Guard struct {
		Shows
		// MayLock is unset where the load may have no right to lock the table.
		MayLock bool
	}
	// RefuseOutsiders fails with ErrCompareWhole if a staged key has a live row whose hash is not in the Scope. The key
	// then repeats in the source, and only all of its rows can say which one wins.
	RefuseOutsiders struct{ Shows }
	// FindAbsent notes the keys in a Scope that are not staged.
	FindAbsent struct {
		Shows
		Scope Scope
		// Refusal, if set, gives the error for when there are any.
		Refusal func(rows int64) error
	}
	// RemoveAbsent deletes, marks or closes the rows of those keys, as the layout says.
	RemoveAbsent struct{ Shows }
	// Refresh gives the rows whose values are right their staged hash, and leaves their stamps alone. It takes a NULL
	// in an Unfilled column for right, and any value in one of those that are Fresh, and fills them too.
	Refresh struct {
		Shows
		Unfilled, Fresh []string
	}
	// Reconcile makes a Scope of a table with no key equal the staged rows. It pairs identical rows, which keep their
	// stamps and take the staged hash and Unfilled columns, and adds the other staged ones.
	Reconcile struct {
		Shows
		Scope    Scope
		Unfilled []string
		// Removes is set when the table's other rows are deleted or marked. Refusal is then as in FindAbsent.
		Removes bool
		Refusal func(rows int64) error
	}
	// DropRepeats deletes the rows that repeat a key or lack one, which no load writes.
	DropRepeats struct{ Shows }
)

// Effects implements Operation.
func (o Findings) Effects() []plan.Effect { return o.Found }

// findings has the counts of a plan, or says that the apply will do the counting.
func (w writer) findings() []Operation {
	var effects []plan.Effect
	count := func(kind plan.EffectKind, rows int64) {
		if rows > 0 {
			effects = append(effects, plan.Effect{Kind: kind, Rows: &rows})
		}
	}
	switch found := w.in.Found; {
	case found != nil:
		count(plan.NewRowsFound, found.New)
		count(plan.ChangedRowsFound, found.Changed)
		count(plan.GoneRowsFound, found.Gone)
		count(plan.EditedRowsFound, found.Edited)
		if w.Strategy == plan.Replace {
			count(plan.ShrinkTable, found.Surplus-found.Lacking)
		}
	case w.in.Kind == Comparison && !w.StartsEmpty():
		effects = []plan.Effect{{Kind: plan.CompareTable}}
	}
	if effects = append(effects, w.removal()...); len(effects) == 0 {
		return nil
	}
	return []Operation{Findings{effects}}
}

// removes reports whether the read takes rows that it lacks out of the live ones.
func (w writer) removes() bool {
	return w.RemovesMissing() && w.in.Complete && (!w.StartsEmpty() || w.in.Backfill)
}

// removal is the effect on rows that the source no longer has. A replace table and a version never outlast theirs.
func (w writer) removal() []plan.Effect {
	effect := plan.Effect{Kind: plan.DeleteMissingRows}
	if w.Removal == plan.MarkDeleted {
		effect.Kind = plan.MarkMissingRows
	}
	if found := w.in.Found; found != nil {
		effect.Rows = &found.Surplus
	}
	expected := w.Rules.Removal != "" && !w.in.Diverged
	switch {
	case !w.removes(), w.StartsEmpty(), w.Strategy == plan.Replace, w.Strategy == plan.SCD2, expected:
		return nil
	case effect.Rows != nil && *effect.Rows == 0, w.LacksMarks() && !w.MayMark:
		return nil
	}
	return []plan.Effect{effect}
}

// refusal is nil where the table can do as its Removal says.
func (w writer) refusal() func(rows int64) error {
	switch {
	case w.MayMark:
		return func(int64) error { return ErrNeedsMarks }
	case w.LacksMarks():
		return w.Unmarkable
	}
	return nil
}

func (w writer) track() []Operation {
	if !w.in.Tracked {
		return nil
	}
	// A row that was nominated gets another hash, if nothing else.
	return []Operation{Track{Scope: w.in.Scope(), WritesAll: w.in.AllNew || w.in.Hashes != nil}}
}

// trackAdditions is track for operations that only add rows.
func (w writer) trackAdditions() []Operation {
	if !w.in.Tracked {
		return nil
	}
	return []Operation{Track{Scope: w.in.Scope(), OnlyAdds: true}}
}

// guard comes as late as it can, once any rows are staged. The right to insert is enough to append to an adopted table.
func (w writer) guard() []Operation {
	if !w.in.Guarded {
		return nil
	}
	return []Operation{Guard{MayLock: !w.Adopted || w.Strategy != plan.Append}}
}

// staging is the operations that take the rows which must be compared.
func (w writer) staging(stage Stage) []Operation { return append([]Operation{stage}, w.guard()...) }

// compareByKey comes between staging one row for each key and writing them. unique is set when the source cannot
// repeat a key.
func (w writer) compareByKey(unique bool) (operations []Operation) {
	absent := FindAbsent{Scope: w.in.Scope(), Refusal: w.refusal()}
	finds := w.removes()
	switch {
	case unique || !w.in.Partial:
	case w.in.Hashes != nil:
		operations = append(operations, RefuseOutsiders{})
	default:
		// A key that has left the range may have an older row outside it.
		absent.Refusal, finds = func(int64) error { return ErrCompareWhole }, true
	}
	if finds {
		operations = append(operations, absent)
	}
	// Joining on every value takes memory, of which DuckDB has least once rows are deleted.
	operations = slices.Concat(operations, w.track(), w.refresh(w.Hashed()))
	if w.removes() {
		operations = append(operations, RemoveAbsent{})
	}
	return operations
}

// refresh is needed to give rows their hashes, and under scd2 to fill a column, for which no version must end. A merge
// fills a column as it changes any other.
func (w writer) refresh(hashes bool) []Operation {
	var refresh Refresh
	if w.Strategy == plan.SCD2 {
		refresh.Unfilled, refresh.Fresh = w.in.Unfilled, w.Evolution.Fresh
	}
	if !hashes && len(refresh.Unfilled) == 0 {
		return nil
	}
	return []Operation{refresh}
}

func (w writer) reconcile() []Operation {
	reconcile := Reconcile{Shows: w.shows(), Scope: w.in.Scope(), Unfilled: w.in.Unfilled, Removes: w.removes()}
	if reconcile.Removes {
		reconcile.Refusal = w.refusal()
	}
	return slices.Concat(w.staging(Stage{Hashes: w.in.Hashes}), w.track(), []Operation{reconcile})
}

package driver

import "slices"

// Query says which of a Relation's rows and columns to read. Cursor values are text: plain digits for numbers,
// lower case for UUIDs, and "2026-03-01 10:00:00.000001" for timestamps, then "+00" with a zone and " BC" before
// year 1.
type Query struct {
	// Fields are the source's columns to read, each as the type wanted.
	Fields []Field
	// Cursor names the column that Range, Ordered and Seek apply to.
	Cursor string
	Range  Range
	// Ordered asks for rows in cursor order, NULLs first.
	Ordered bool
	// Limit, when positive, reads that many rows: the same ones each time, where the
	// source can tell.
	Limit int64
	// Slice narrows the rows by a second column.
	Slice Slice
	// Keys are those of all the rows that a RowHasher's Read is to choose by their hashes. They only save work.
	Keys Keys
	// Since, unless zero, is a Mark of the same RowHasher.
	Since int64
	// Part names one share of the rows. RelationAbilities.Split sets it, and only the same driver reads it.
	Part string
}

// Keys are values of an integer column that leads an index.
type Keys struct {
	Column string
	Values []int64
}

// Slice is a Range of any column that could be a cursor. With no Column it is every row.
type Slice struct {
	Column string
	Range  Range
}

// Slices lists the query's ranges, the cursor's first.
func (q Query) Slices() []Slice {
	both := []Slice{{Column: q.Cursor, Range: q.Range}, q.Slice}
	return slices.DeleteFunc(both, func(s Slice) bool { return s.Column == "" })
}

// Range selects rows by cursor. The zero Range is every row.
type Range struct {
	// Bounds must all hold for a row whose cursor is not NULL.
	Bounds []Bound
	Nulls  Nulls
}

// Bound compares the cursor with a value.
type Bound struct {
	Is    Comparison
	Value string
}

// Comparison is an operator, as SQL writes it.
type Comparison string

// The comparisons.
const (
	AtLeast Comparison = ">="
	Above   Comparison = ">"
	Below   Comparison = "<"
	AtMost  Comparison = "<="
)

// Nulls says what a Range does with rows whose cursor is NULL.
type Nulls int

// The choices for NULL cursors.
const (
	WithNulls Nulls = iota
	WithoutNulls
	OnlyNulls
)

package driver

// Estimate is a guess at the size of a read.
type Estimate struct {
	Rows int64
	// RelationRows and RelationBytes cover the whole table, and are zero when unknown.
	RelationRows, RelationBytes int64
}

// Explanation says how a query will be read, for a plan.
type Explanation struct {
	Notes []Note
	// BufferBytes is the memory that the reading threads set aside together.
	BufferBytes int64
}

// Note is a line of a plan. Text must be the same on every machine, so it writes BufferRule in place of
// Tuning.BufferBytes. Figure, if set, replaces Text in the plans that may depend on the machine.
type Note struct {
	Label, Text, Figure string
	// Usual is set when it holds for most tables, so that only a table which tunes its reads shows it.
	Usual bool
}

// BufferRule is a placeholder in a Note's Text, for the setting or the rule that limits a buffer.
const BufferRule = "{buffer}"

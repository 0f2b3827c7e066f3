package driver

// CustomType is a column's type that is not built in, so that another database of the same Product may lack it.
type CustomType struct {
	Schema, Name string
	// Extension installed it. It is empty for an enum, which has Labels.
	Extension string
	Labels    []string
	// Modifier is the product's own code for the type's parameters.
	Modifier int32
	// List is set when the column is an array of it.
	List bool
}

// FoundType is a target's own CustomType of the same name. It is zero when there is none.
type FoundType struct {
	// Native and Raw are as in Field.
	Native string
	Raw    bool
	// Usable is set when a load can declare, fill and compare a column of it.
	Usable bool
	// MissingLabels are those that only the source's enum has.
	MissingLabels []string
}

package plan

import "terraform-provider-dataload/engine/driver"

// Trouble is a driver.Error as data.
type Trouble struct {
	Attribute string `json:"attribute,omitempty"`
	What      string `json:"what"`
	// Why has the cause too. It may repeat values of rows.
	Why string `json:"detail"`
	Fix string `json:"fix,omitempty"`
}

// TroubleOf keeps the words of an error.
func TroubleOf(failure *driver.Error) Trouble {
	unfixed := driver.Error{Why: failure.Why, Cause: failure.Cause}
	return Trouble{Attribute: failure.Attribute, What: failure.What, Why: unfixed.Detail(), Fix: failure.Fix}
}

// Err is the trouble as an error again.
func (t Trouble) Err() *driver.Error {
	return &driver.Error{Attribute: t.Attribute, What: t.What, Why: t.Why, Fix: t.Fix}
}

// Held is why a table cannot be loaded as things are.
type Held struct {
	Trouble
	// Slot is set for a table that keeps its source from freeing its log meanwhile.
	Slot *SlotCost `json:"slot,omitempty"`
}

// SlotCost is what a replication slot keeps for one table.
type SlotCost struct {
	// Name is empty if the target cannot say which slot it is, and Retention nil if the source cannot be asked.
	Name      string            `json:"name,omitempty"`
	Retention *driver.Retention `json:"retention,omitempty"`
}

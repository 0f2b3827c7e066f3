package batch

import (
	"errors"
	"fmt"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
)

// Misfit is the error for a value that its field's type cannot hold. The value may be empty
// when it has no short printed form.
func Misfit(field driver.Field, value string, reason error) error {
	subject := "A value"
	if value != "" {
		subject = fmt.Sprintf("The value %.60q", value)
	}
	fix := fmt.Sprintf(`Set column_types = { %q = "text" } to load it as the source prints it`, field.Name)
	numeric := errors.Is(reason, literal.ErrTooPrecise) || errors.Is(reason, literal.ErrOutOfRange)
	if numeric && field.Type.IsExactNumber() {
		fix += `, or name a "decimal(p,s)" that holds it`
	}
	return &driver.Error{
		Attribute: "column_types",
		Column:    field.Name,
		What:      fmt.Sprintf("Column %q has a value that does not fit %s", field.Name, field.Type),
		Why:       fmt.Sprintf("%s cannot be loaded unchanged: %v.", subject, reason),
		Fix:       fix + ". Or correct the value in the source.",
	}
}

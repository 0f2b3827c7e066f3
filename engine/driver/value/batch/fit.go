package batch

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"terraform-provider-dataload/engine/driver"
)

// OfferCut ends the Fix for a time that is too fine for its column in the target.
const OfferCut = ` To have such times cut, give the column "round" in on_inexact.`

// CheckFit refuses a value that an existing column would cut or round, which databases do without a word.
func CheckFit(target driver.TargetColumn, column arrow.Array) error {
	tick := target.Tick.Microseconds()
	if target.MaxLength == 0 && tick <= 1 {
		return nil
	}
	var misfits func(row int) bool
	const rounded = "it would be rounded"
	reason := rounded
	switch values := column.(type) {
	case *array.String:
		misfits, reason = func(row int) bool {
			length := utf8.RuneCountInString(values.Value(row))
			return length > target.MaxLength ||
				target.Pads && length < target.MaxLength && strings.HasSuffix(values.Value(row), " ")
		}, "it is too long"
		if target.Pads {
			reason += ", or ends in spaces that would be taken for padding"
		}
	case *array.Binary:
		misfits, reason = func(row int) bool { return values.ValueLen(row) > target.MaxLength }, "it is too long"
	case *array.Time64:
		misfits = func(row int) bool { return int64(values.Value(row))%tick != 0 }
	case *array.Timestamp:
		misfits = func(row int) bool {
			micros := int64(values.Value(row))
			return micros%tick != 0 && max(micros, -micros) != driver.InfiniteTimestamp
		}
	case *array.MonthDayNanoInterval:
		misfits = func(row int) bool { return IntervalAt(values, row).Micros%tick != 0 }
	case *array.List:
		return CheckFit(target, values.ListValues())
	default:
		return nil
	}
	for row := range column.Len() {
		if column.IsValid(row) && misfits(row) {
			fix := "Widen the column in the target, or correct the value in the source or with sql."
			if reason == rounded && !target.Type.Is(driver.Interval) {
				fix += OfferCut
			}
			return &driver.Error{
				Attribute: "adopt_existing",
				Column:    target.Name,
				What:      fmt.Sprintf("Column %q has a value that does not fit %s", target.Name, target.Native),
				Why: fmt.Sprintf("The value %.60q cannot be loaded unchanged: %s.",
					PrinterOf(target.Type, column)(nil, row), reason),
				Fix: fix,
			}
		}
	}
	return nil
}

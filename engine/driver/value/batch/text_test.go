package batch

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
)

func TestDeepJSONIsToldFromBadJSON(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for text, want := range map[string]error{nested(10_000): nil, nested(10_001): errDeepJSON, "[[": errNotJSON} {
		builder := NewBuilder([]driver.Field{{Type: driver.Type{Kind: driver.JSON}}}, memory.DefaultAllocator, nil)
		if err := builder.Columns[0].AppendText([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v, want %v", len(text), err, want)
		}
	}
}

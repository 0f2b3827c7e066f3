package literal_test

import (
	"math/big"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
)

func TestRoundCutsTimes(t *testing.T) {
	for _, test := range []struct {
		kind       driver.Kind
		text, want string
	}{
		{driver.Timestamptz, "2026-03-01 10:00:00.9999999+02:00", "2026-03-01 10:00:00.999999+02:00"},
		{driver.Time, "23:59:59.9999999", "23:59:59.999999"},
		{driver.Date, "0044-03-15 23:59:59.5 BC", "0044-03-15 BC"},
		{driver.Double, "0.12345678901234567890123", "0.12345678901234568"},
	} {
		if got, ok := literal.Round(driver.Type{Kind: test.kind}, []byte(test.text)); !ok || string(got) != test.want {
			t.Errorf("%s: got %s, want %s", test.text, got, test.want)
		}
	}
}

// FuzzRound compares with math/big, which also rounds halves away from zero.
func FuzzRound(f *testing.F) {
	for _, seed := range []string{"0.005", "-0.005", "0.0049", "9.995", "-0.0004", "12e-3", "5e-3", "7", "0", "1e3"} {
		f.Add(seed, uint8(2))
	}
	f.Add("-2.5", uint8(0))
	f.Fuzz(func(t *testing.T, text string, places uint8) {
		decimal := driver.WidestDecimal(int(places % 10))
		whole, given, finite := literal.Digits([]byte(text))
		if !finite || whole > 20 || given > 100 {
			return
		}
		exact, read := new(big.Rat).SetString(text)
		if !read {
			return
		}
		rounded, _ := literal.Round(decimal, []byte(text))
		got, err := literal.ParseDecimal(rounded, decimal.Precision, decimal.Scale)
		want, _ := literal.ParseDecimal([]byte(exact.FloatString(decimal.Scale)), decimal.Precision, decimal.Scale)
		if err != nil || got != want {
			t.Errorf("%s at %d places is %s, %v; want %s", text, decimal.Scale, rounded, err,
				exact.FloatString(decimal.Scale))
		}
	})
}

package cells

import (
	"cmp"
	"errors"
	"strings"

	"terraform-provider-dataload/engine/driver/value/literal"
)

var (
	errPadded     = errors.New("its leading zero or plus sign would be lost")
	errBareGroups = errors.New("its point may be a decimal one or may group thousands")
)

// numeral is how a number is written.
type numeral struct {
	// whole and places count its digits before the decimal separator, and after it.
	whole, places int
	// padded is set for a leading zero or plus sign.
	padded, exponent bool
	// grouped is set when commas or points stand between its thousands, and spaced when spaces or apostrophes do.
	grouped, spaced bool
}

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

// groupMarks may stand between thousands, by the decimal separator.
var groupMarks = map[string][]string{
	"":  {"'", " ", "\u00a0", "\u202f"},
	".": {",", "'", " ", "\u00a0", "\u202f"},
	",": {".", "'", " ", "\u00a0", "\u202f"},
}

// readNumber appends a number's plain form. With no separator given, it is a point and no comma groups.
func readNumber(plain []byte, text, separator string) (_ []byte, n numeral, err error) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		n.padded, plain, text = text[0] == '+', append(plain, text[0]), text[1:]
	}
	n.whole = leadingDigits(text)
	zero := n.whole > 0 && text[0] == '0'
	n.padded = n.padded || zero && n.whole > 1
	plain, text = append(plain, text[:n.whole]...), text[n.whole:]
	point := cmp.Or(separator, ".")[0]
	if len(text) > 3 && text[0] != point && n.whole > 0 && n.whole <= 3 && !zero {
		for _, mark := range groupMarks[separator] {
			for strings.HasPrefix(text, mark) && leadingDigits(text[len(mark):]) == 3 {
				plain, text = append(plain, text[len(mark):][:3]...), text[len(mark)+3:]
				n.whole += 3
			}
			if n.whole > 3 {
				n.grouped = mark == "," || mark == "."
				n.spaced = !n.grouped
				break
			}
		}
	}
	if len(text) > 1 && text[0] == point && text[1]-'0' <= 9 {
		n.places = leadingDigits(text[1:])
		plain, text = append(append(plain, '.'), text[1:][:n.places]...), text[1+n.places:]
	}
	if n.exponent = isExponent(text, n); n.exponent {
		plain, text = append(plain, text...), ""
	}
	if text != "" || n.whole+n.places == 0 {
		return plain, n, literal.ErrNotNumber
	}
	return plain, n, nil
}

// isExponent wants a sign or a fraction, since "12E3" is more often a code.
func isExponent(text string, n numeral) bool {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return false
	}
	digits := text[1:]
	if signed := digits[0] == '-' || digits[0] == '+'; signed {
		digits = digits[1:]
	} else if n.places == 0 {
		return false
	}
	return digits != "" && len(digits) <= 3 && leadingDigits(digits) == len(digits)
}

func isNotFinite(text string) bool {
	switch text {
	case "NaN", "Infinity", "-Infinity", "inf", "-inf":
		return true
	}
	return false
}

// maxShortDigits is as many as always fit in 64 bits.
const maxShortDigits = 18

// readShort is a shortcut for the usual number: plain, unpadded, and of at most precision digits once it
// is multiplied by 10^scale, which is what it returns.
func readShort(text string, precision, scale int) (value int64, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole, places := 0, 0
	for ; whole < len(digits) && digits[whole]-'0' <= 9; whole++ {
		value = value*10 + int64(digits[whole]-'0')
	}
	if whole == 0 || whole > 1 && digits[0] == '0' || whole+scale > min(precision, maxShortDigits) {
		return 0, false
	}
	if whole < len(digits) {
		if places = len(digits) - whole - 1; digits[whole] != '.' || places == 0 || places > scale {
			return 0, false
		}
		for _, digit := range bytesOf(digits[whole+1:]) {
			if value = value*10 + int64(digit-'0'); digit-'0' > 9 {
				return 0, false
			}
		}
	}
	for range scale - places {
		value *= 10
	}
	if negative {
		return -value, true
	}
	return value, true
}

// mayGroupThousands holds for a number such as 2.000.
func mayGroupThousands(text string) bool {
	if len(text) < len("2.000") || text[len(text)-4] != '.' {
		return false
	}
	_, n, err := readNumber(nil, text, ",")
	return err == nil && n.grouped
}

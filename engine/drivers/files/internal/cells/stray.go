package cells

import "cmp"

// separators are the decimal ones that a column may have.
var separators = [...]string{".", ","}

// readWith is readNumber for one of the separators, which the settings may rule out.
func (r *Rules) readWith(plain []byte, value, separator string) (_ []byte, n numeral, ok bool) {
	if cmp.Or(r.csv.DecimalSeparator, separator) != separator {
		return plain, n, false
	}
	plain, n, err := readNumber(plain, value, separator)
	return plain, n, err == nil
}

// strays counts the values of a column that are numbers and those that are not, for each of the separators.
type strays [len(separators)]strayCount

type strayCount struct {
	numbers, others int
	// first is the first of the others, and several is set once one differs from it.
	first   Example
	several bool
}

func (s *strays) several() bool { return s[0].several && s[1].several }

func (s *strays) see(rules *Rules, value string, example func() Example) {
	var scratch [64]byte
	for i := range s {
		count := &s[i]
		if count.several {
			continue
		}
		_, n, ok := rules.readWith(scratch[:0], value, separators[i])
		if ok && !n.padded && (!n.spaced || n.places > 0) {
			count.numbers++
			continue
		}
		if count.others++; count.others == 1 {
			count.first = example()
		} else {
			count.several = value != count.first.Value
		}
	}
}

func (s *strays) add(later strays) {
	for i, more := range later {
		count := &s[i]
		count.first = cmp.Or(count.first, more.first)
		count.several = count.several || more.several || more.others > 0 && more.first.Value != count.first.Value
		count.numbers, count.others = count.numbers+more.numbers, count.others+more.others
	}
}

// lone is the only value that is no number, however often it stands, if at least half of the values are numbers.
func (s *strays) lone() Example {
	var best strayCount
	for _, count := range s {
		if !count.several && count.numbers >= count.others && count.numbers > best.numbers {
			best = count
		}
	}
	return best.first
}

package sqlsource

import (
	"strings"
	"testing"
)

func TestAQueryLosesOnlyItsEnding(t *testing.T) {
	// A bar marks where the query ends. With none, all of it stays.
	for syntax, queries := range map[Syntax][]string{
		StandardSyntax: {
			"select 1|;", "select 1|; -- it's all", "select 1| ;\r\n/* a; /* b */ c */ ; -- d\n",
			"select 1 -- a\n, 2|;--",
			"select 1 -- it's\n, 2|; /* in/*.csv */", "select 1 -- a; -- b", "select 1 /* a; -- b */",
			"select '; -- a'", `select 1 "; -- a"`, `select '\'|; -- '`, `select E'\'; -- a'`, `select date'\'|; -- '`,
			`select E'a''\'; -- a'`, "select $$; -- a$$", "select $t$ $$'; -- a$t$|; --", "select a$$b|; -- $$",
			"select array['a]']|; -- '", "select 1; select 2|; -- a", "select 1; /* open", "select 'open; -- a",
			"select 1; # a", "select 1; -- a\rselect 2", "; -- a", ";", "",
		},
		MySQLSyntax: {
			"select 1|; # it's all", "select 1 # it's|\n; -- a", `select '\'; -- a'`, `select "\"; # a"`,
			"select 1--1|; --", "select 1; --1", "select `a'`|; /* /* */", "select 1|; --\n",
		},
		BracketSyntax: {"select 1 [it's]|; -- a", "select 1 [a]]; -- b]", "select 1|; /* a /* b */ c */"},
	} {
		for _, marked := range queries {
			want, ending, _ := strings.Cut(marked, "|")
			if got := syntax.TrimQuery(want + ending); got != want {
				t.Errorf("%q gave %q", marked, got)
			}
		}
	}
}

// FuzzTrimQuery holds that a query keeps its start, and loses code only inside a comment.
func FuzzTrimQuery(f *testing.F) {
	f.Add("select ';', $a$ $a$ [b]; /* c */ -- d")
	f.Fuzz(func(t *testing.T, query string) {
		for _, syntax := range []Syntax{StandardSyntax, MySQLSyntax, BracketSyntax} {
			trimmed := syntax.TrimQuery(query)
			ending, kept := strings.CutPrefix(query, trimmed)
			ending = strings.TrimLeft(ending, "; \t\r\n")
			if !kept || trimmed == "" && query != "" || ending != "" && syntax.commentLength(ending) == 0 {
				t.Fatalf("%q gave %q", query, trimmed)
			}
		}
	})
}

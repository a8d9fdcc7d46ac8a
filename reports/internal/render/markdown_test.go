package render

import (
	"testing"
)

func TestEscapeMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"1.5e-3":         "1.5e-3",
		"-1.5":           "-1.5",
		"1. item":        `1\. item`,
		"- item":         `\- item`,
		"---":            `\---`,
		"    code":       "code",
		"a_b|c":          `a\_b\|c`,
		"at #12 by @you": `at \#<!---->12 by @<!---->you`,
		"www.a ftp://b":  "www<!---->.a ftp:<!---->//b",
	} {
		if got := escapeMarkdown(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

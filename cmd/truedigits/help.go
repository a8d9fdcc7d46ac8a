package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

const helpWidth = 80

// helpList is a titled list of terms and what they mean.
type helpList struct {
	title string
	items []helpItem
}

type helpItem struct{ term, meaning string }

// terms returns the terms of the list.
func (l helpList) terms() []string {
	terms := make([]string, len(l.items))
	for i, item := range l.items {
		terms[i] = item.term
	}
	return terms
}

// example is a command line, without the program's name, and what it is for.
type example struct{ purpose, line string }

func helpCommand() command {
	return command{
		name: "help", usage: "[COMMAND]", summary: "show a command's flags and examples",
		about: "Lists the commands, or shows the flags and examples of one.",
		define: func(*flagSet) action {
			return func(ctx context.Context, c *call) error {
				if len(c.arguments) == 0 {
					return c.print(ctx, programHelp())
				}
				cmd, err := findCommand(c.arguments[0])
				if err != nil {
					return err
				}
				return c.print(ctx, commandHelp(cmd))
			}
		},
	}
}

func programHelp() string {
	var page helpPage
	page.wrap("", "", program+" tells you how many digits of your linear algebra are true. It runs a computation "+
		"in float64 and on a proved high-precision reference, and reports each error, its cause and a remedy.")
	page.WriteString("\nUsage: " + program + " COMMAND [FILE] [flags]\n       " + program + " --version\n")
	list := helpList{title: "Commands"}
	for _, cmd := range commands() {
		if info, isAudit := auditInfo(cmd.name); isAudit {
			cmd.summary = info.Summary
		}
		list.items = append(list.items, helpItem{cmd.name, cmd.summary})
	}
	page.list(list)
	page.examples([]example{
		{"See what going through XᵀX costs; needs no file", "svd --example graded"},
		{"Audit PCA of your data, and keep a report with figures", "pca data.csv --drop label -o report.html"},
		{"Fail in CI if your own SVD is not stable", "svd X.npy --result mine.npz --max-backward-error 1000"},
	})
	page.WriteString("\nExit status: 0 done, 1 a gate failed, 2 bad usage or input, 3 not proved.\n")
	return page.String()
}

func commandHelp(cmd command) string {
	var page helpPage
	page.wrap("Usage: ", "         ", program+" "+cmd.name+" "+cmd.usage)
	page.WriteByte('\n')
	page.wrap("", "", cmd.about)
	page.examples(cmd.examples)
	for _, list := range cmd.lists {
		page.list(list)
	}
	if info, isAudit := auditInfo(cmd.name); isAudit {
		page.list(routeHelp(info))
	}
	for _, group := range flagsOf(cmd).inHelpOrder() {
		list := helpList{title: group.Name()}
		group.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				list.items = append(list.items, flagHelp(flag))
			}
		})
		page.list(list)
	}
	return page.String()
}

// flagHelp adds the flag's default, unless that is empty or the usage names one itself.
func flagHelp(flag *pflag.Flag) helpItem {
	placeholder, usage := pflag.UnquoteUsage(flag)
	term := strings.TrimSpace("--" + flag.Name + " " + placeholder)
	if flag.Shorthand != "" {
		term = "-" + flag.Shorthand + ", " + term
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) && !strings.Contains(usage, "(default") {
		usage += " (default " + flag.DefValue + ")"
	}
	return helpItem{term, usage}
}

// helpPage lays out text within helpWidth columns.
type helpPage struct{ strings.Builder }

// wrap fills lines with the words of text. The first starts with first, the others with indent.
func (p *helpPage) wrap(first, indent, text string) {
	p.fill(first, indent, "", strings.Fields(text))
}

// fill is wrap with a mark at the end of every line that is continued.
func (p *helpPage) fill(line, indent, mark string, words []string) {
	for i, word := range words {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+" "+word+mark) > helpWidth:
			p.WriteString(line + mark + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	p.WriteString(line + "\n")
}

func (p *helpPage) list(list helpList) {
	if len(list.items) == 0 {
		return
	}
	const widestTerm = 26
	width := 0
	for _, item := range list.items {
		if n := utf8.RuneCountInString(item.term); n <= widestTerm {
			width = max(width, n)
		}
	}
	indent := strings.Repeat(" ", width+4)
	p.WriteString("\n" + list.title + ":\n")
	for _, item := range list.items {
		first := fmt.Sprintf("  %-*s  ", width, item.term)
		if utf8.RuneCountInString(item.term) > width {
			p.WriteString("  " + item.term + "\n")
			first = indent
		}
		p.wrap(first, indent, item.meaning)
	}
}

func (p *helpPage) examples(examples []example) {
	if len(examples) > 0 {
		p.WriteString("\nExamples:\n")
	}
	for _, e := range examples {
		p.wrap("  # ", "  # ", e.purpose)
		// A line breaks only before a flag, so that each flag stays with its value.
		p.fill("  ", "      ", ` \`, strings.Split(strings.ReplaceAll(program+" "+e.line, " -", "\n-"), "\n"))
	}
}

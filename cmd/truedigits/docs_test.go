package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(?:sh|console)\n(.*?)^```")
	// commandLine ends where the shell would take over.
	commandLine = regexp.MustCompile(`(?m)^(?:\$ )?(?:truedigits|go run \./cmd/truedigits) ([^#>|;\n]*)`)
	link        = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN -]`)
)

func docPages(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../../*.md")
	below, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(top, below...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = strings.ReplaceAll(string(text), "\r", "")
	}
	return pages
}

// The pages that make their own input are also run, by make test-python.
func TestEveryCommandOfTheDocsParses(t *testing.T) {
	count := 0
	for path, text := range docPages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			for _, line := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", " "), -1) {
				words := strings.Fields(line[1])
				cmd, err := findCommand(commandName(words))
				if err == nil && !strings.Contains(line[1], "$") {
					_, err = flagsOf(cmd).parse(words[1:])
				}
				if err != nil {
					t.Errorf("%s: %s: %v", path, line[0], err)
				}
				count++
			}
		}
	}
	if count < 30 {
		t.Errorf("only %d commands were found", count)
	}
}

func TestEveryLinkOfTheDocsLeadsSomewhere(t *testing.T) {
	pages := docPages(t)
	for path, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !hasHeading(pages[target], found[2]) {
				t.Errorf("%s: the link %s leads nowhere", path, found[0])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for line := range strings.Lines(page) {
		title := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(title, " ", "-") == anchor {
			return true
		}
	}
	return false
}

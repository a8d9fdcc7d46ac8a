package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

func TestBadUsageGetsOneLineAndLeavesNothing(t *testing.T) {
	const matrix = "2,1\n1,3\n"
	inFolderWith(t, map[string]string{"a.csv": matrix, "s.csv": "4\n1\n", "nan.csv": "1,2\n3,nan\n", "empty.csv": "", "r.json": "{}"})
	before := filesHere(t)
	for _, c := range [][2]string{
		{"sdv a.csv", "did you mean svd?"},
		{"eigh a.csv", "did you mean eig?"},
		{"frobnicate", "choose svd, eig,"},
		{"help kcpa", "did you mean kpca?"},
		{"a.csv", "'truedigits svd a.csv'"},
		{"--digits 5 svd", "the command comes before --digits"},
		{"svd", "needs a FILE, or --example"},
		{"svd a.csv s.csv", `both "a.csv" and "s.csv"`},
		{"svd a.csv --example graded", "give one"},
		{"svd --example gradde", "did you mean graded?"},
		{"svd --example graded --drop 1", "--drop is about a file"},
		{"svd --example graded --header no", "--header is about a file"},
		{"svd --example hilbert --rank 2", "takes no rank"},
		{"svd a.csv --seed 1", "needs --example"},
		{"svd a.csv --digts 5", "did you mean --digits?"},
		{"svd a.csv --exact", "--exact-input"},
		{"pca a.csv --standardise", "did you mean --standardize?"},
		{"svd a.csv -digits 5", "two dashes"},
		{"svd a.csv -output r.html", "two dashes"},
		{"svd a.csv -x", "unknown flag -x"},
		{"svd a.csv ---all", "---all"},
		{"svd a.csv --uplo lower", "does not apply to svd; it is a flag of eig"},
		{"svd a.csv --digits", "--digits needs a value"},
		{"svd a.csv --result --all", "--result needs a value"},
		{"svd a.csv --var=", "--var needs a value"},
		{"svd a.csv --all=maybe", "true or false"},
		{"svd a.csv --digits 0", "from 1 to 100000"},
		{"svd a.csv --digits 2.5", "whole number"},
		{"svd a.csv --max-bits -1", "whole number from 1"},
		{"svd a.csv --trust-digits 0", "positive"},
		{"svd a.csv --min-digits NaN", "positive"},
		{"svd a.csv --max-backward-error inf", "finite"},
		{"svd a.csv --max-backward-error 1e-400", "range of float64"},
		{"svd a.csv --max-memory 0", "positive"},
		{"svd a.csv --max-entries 3", "--max-entries"},
		{"svd a.csv --skip-rows x", "integer"},
		{"svd a.csv --precision float16", "float64"},
		{"svd a.csv --routes svd,grm", `at "grm", did you mean gram?`},
		{"svd a.csv --format yaml", "choose text, json"},
		{"svd a.csv --top 1", "--top needs --result"},
		{"svd a.csv --result-precision float32", "needs --result"},
		{"svd a.csv --result Z=s.csv", "choose S, U or Vh"},
		{"svd a.csv --result s.csv --result U=a.csv --result U=a.csv", "gives U twice"},
		{"svd a.csv --result U=a.csv", "has no array S"},
		{"svd a.csv --result S=a.csv", "a vector or a diagonal matrix"},
		{"svd - --result S=-", "only once"},
		{"svd a.csv -o a.csv", "same file as the input"},
		{"svd a.csv --result s.csv -o ./s.csv", "same file as the input"},
		{"svd a.csv --save-reference a.csv", "same file as the input"},
		{"svd a.csv -o x.csv --save-reference ./x.csv", "written twice"},
		{"svd a.csv -o nowhere/x.json", "folder does not exist"},
		{"svd a.csv -o x.docx", ".html"},
		{"svd a.csv --save-reference x.npy", ".npz"},
		{"svd a.csv --figures a.csv", "name a folder"},
		{"svd a.csv --figures no/where", "does not exist"},
		{"svd a.csv --figure-format png", "needs --figures"},
		{"svd nan.csv --figures new -o new/x.html", "NaN"},
		{"svd empty.csv", "empty"},
		{"svd missing.csv", "missing.csv"},
		{"svd --example gaussian --rows 1000000", "--max-memory"},
		{"eig a.csv --uplo both", "choose lower or upper"},
		{"kpca a.csv", "needs --kernel"},
		{"kpca a.csv --kernel rfb", "did you mean rbf?"},
		{"kpca a.csv --kernel rbf --gamma 0", "positive"},
		{"kpca a.csv --kernel rbf --sigma 1e-200", "range of float64"},
		{"kpca a.csv --kernel rbf --degree 2", "does not apply to the rbf kernel"},
		{"kpca a.csv --kernel poly --degree 0", "whole number"},
		{"kpca a.csv --kernel poly --coef0 nan", "finite"},
		{"gen", "needs a KIND (graded,"},
		{"gen hilbrt", "did you mean hilbert?"},
		{"gen graded --seed -1", "non-negative"},
		{"gen graded -o x.xlsx", ".npy"},
		{"gen graded -o x.npy --format csv", "does not match"},
		{"gen graded -o x.npy --exact", "only CSV"},
		{"report a.csv", "not a truedigits report"},
		{"report missing.json", "missing.json"},
		{"report r.json -o r.json", "same file as the input"},
		{"report r.json --digits 5", "does not apply to report"},
		{"svd a\x1b[2J\n.csv -o a\x1b[2J\n/x.json", `a\x1b[2J\n`},
	} {
		wantRefusal(t, c[0], c[1])
	}
	if input, _ := os.ReadFile("a.csv"); string(input) != matrix || !slices.Equal(filesHere(t), before) {
		t.Errorf("the folder holds %q and a.csv %q", filesHere(t), input)
	}
}

func TestHelpFitsATerminal(t *testing.T) {
	pages := []string{runLine("--help").stdout}
	for _, cmd := range commands() {
		page := runLine(cmd.name + " --digits 0 --help").stdout
		if !strings.Contains(pages[0], "\n  "+cmd.name+" ") || page != runLine("help "+cmd.name).stdout || !strings.HasPrefix(page, "Usage: ") {
			t.Errorf("%s is not listed, or its help differs by how it is asked for", cmd.name)
		}
		pages = append(pages, page)
	}
	for line := range strings.Lines(strings.Join(pages, "")) {
		if utf8.RuneCountInString(line) > 80+len("\n") {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
}

func TestExamplesInTheHelpParse(t *testing.T) {
	for _, cmd := range commands() {
		for _, e := range cmd.examples {
			words := strings.Fields(e.line)
			if _, err := flagsOf(cmd).parse(words[1:]); err != nil || commandName(words) != cmd.name {
				t.Errorf("%s: %v", e.line, err)
			}
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	const docs = "../../docs/"
	pages, err := os.ReadDir(docs)
	if err != nil {
		t.Fatal(err)
	}
	var manual string
	for _, page := range pages {
		text, _ := os.ReadFile(docs + page.Name())
		manual += strings.NewReplacer("`", " ", "\n", " ", ",", " ").Replace(string(text))
	}
	for _, cmd := range commands() {
		flagsOf(cmd).merged().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !strings.Contains(manual, "--"+flag.Name+" ") {
				t.Errorf("no page of docs has --%s of %s", flag.Name, cmd.name)
			}
		})
	}
}

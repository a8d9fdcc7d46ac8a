package matfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errNoNumbers = errors.New("the file is empty but for comments, a header or blank lines: it has no row of numbers; " +
	"" +
	"check the step that wrote it")

// readText reads whichever text format the file has.
func (r *reader) readText() (g *grid, format string, err error) {
	l, err := r.newLineReader()
	if err != nil {
		return nil, "", err
	}
	if len(l.sample) == 0 && r.SkipRows > 0 {
		return nil, "", fmt.Errorf("--skip-rows %d leaves nothing of its %s; skip fewer", r.SkipRows,
			counted(l.number, "line"))
	}
	if len(l.sample) == 0 && r.SkipFooter > 0 {
		return nil, "", fmt.Errorf("--skip-footer %d leaves nothing; skip fewer", r.SkipFooter)
	}
	if len(l.sample) == 0 {
		return nil, "", errNoNumbers
	}
	if r.KeepLong && !r.Exact && slices.ContainsFunc(l.sample, hasLongNumber) {
		r.Exact, r.exactIsOptional = true, true
	}
	r.numbers.mark = cmp.Or(decimalMarks[r.Decimal], '.')
	if format = r.Format; format == "" {
		if format, err = textFormat(l.sample); err != nil {
			return nil, "", err
		}
	}
	switch format {
	case "mtx":
		g, err = l.readMarket()
	case "libsvm":
		g, err = l.readLIBSVM()
	case "literal":
		g, err = l.readLiteral()
	default:
		g, err = l.readDelimited()
	}
	return g, format, err
}

var (
	jsonRecords = pattern(`^\s*(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:`)
	jsonTable   = pattern(`^\s*\{\s*"schema"\s*:\s*\{`)
	jsonSplit   = pattern(`^\s*\{\s*"columns"\s*:\s*\[`)
)

// firstLines returns enough of the start of a text to tell brackets and JSON by.
func firstLines(sample []line) (text []byte) {
	for _, l := range sample[:min(len(sample), 3)] {
		text = append(append(text, l.text[:min(len(l.text), 200)]...), '\n')
	}
	return text
}

func textFormat(sample []line) (string, error) {
	first := slices.IndexFunc(sample, func(l line) bool { return isMarketBanner(l.text) || !isComment(l.text) })
	if first < 0 {
		return "csv", nil
	}
	text := bytes.TrimSpace(sample[first].text)
	opening := firstLines(sample[first:])
	stray := slices.IndexFunc(sample, func(l line) bool { return bytes.Contains(l.text, []byte("%%MatrixMarket")) })
	switch start := strings.ToLower(string(text[:min(len(text), 20)])); {
	case isMarketBanner(text):
		return "mtx", nil
	case strings.HasPrefix(start, "svm_type "):
		return "", errors.New("it is a LIBSVM model, not data; " +
			"give the training file here, and the model to svm --result")
	case strings.HasPrefix(start, "<!doctype"), strings.HasPrefix(start, "<html"), strings.HasPrefix(start, "<?xml"):
		return "", errors.New("it is a web page or XML, not a table; if it was downloaded, fetch the raw file")
	case jsonTable().Match(opening):
		return "", errors.New(fromJSONTable)
	case jsonSplit().Match(opening):
		return "", errors.New(fromJSONSplit)
	case jsonRecords().Match(opening) && text[0] == '{' && text[len(text)-1] == '}' && len(sample) > first+1:
		return "", errors.New(fromJSONLines)
	case jsonRecords().Match(opening):
		return "", errors.New(fromJSONRecords)
	case stray >= 0:
		return "", sample[stray].errorf("a Matrix Market banner has other text before it; "+
			"remove that, or give --skip-rows %d", sample[stray].number-1)
	case startsLiteral(opening):
		return "literal", nil
	case looksLikeLIBSVM(sample[first:]):
		return "libsvm", nil
	}
	return "csv", nil
}

// withRemedy completes the error for a cell that holds no number.
func withRemedy(err error, remedy string) error {
	if _, ok := errors.AsType[textError](err); ok {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	return err
}

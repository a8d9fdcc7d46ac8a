package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/truedigits/truedigits/reports"
	"github.com/truedigits/truedigits/verify"
)

func reportCommand() command {
	return command{
		name: "report", usage: "SAVED.json [flags]", summary: "render a saved JSON report again, without computing",
		about: "Renders a report that was saved as JSON in any other format; - reads standard input. " +
			"The exit status is 0 whatever the saved gates say.",
		examples: []example{
			{"Every row of a saved audit", "report audit.json --all"},
			{"A page to share, and figures for a paper", "report audit.json -o audit.html --figures figures --figure-format pdf"},
		},
		define: func(f *flagSet) action {
			var output outputFlags
			output.define(f)
			return func(ctx context.Context, c *call) error { return renderAgain(ctx, c, &output) }
		},
	}
}

func renderAgain(ctx context.Context, c *call, output *outputFlags) error {
	path, err := c.oneArgument("a saved JSON report")
	if err != nil {
		return err
	}
	if err := c.claimInputs(path); err != nil {
		return err
	}
	if err := output.claim(c); err != nil {
		return err
	}
	findings, err := readReport(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(path), err)
	}
	return output.write(ctx, c, findings)
}

func readReport(path string) (verify.Findings, error) {
	if path == "-" {
		return reports.Read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return reports.Read(file)
}

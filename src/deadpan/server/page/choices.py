"""What the page's forms send. A field has the name of its control, and of the option that an error may name."""

from pydantic import Field

from deadpan.reports.request import ReportRequest
from deadpan.scoring.request import Request
from deadpan.server.schema import RequestBody
from deadpan.tables.table import ReadOptions

SAMPLE_ROWS = 500


class TextChoices(RequestBody):
    text: str
    context: str | None = None
    strip_quotes: bool = False


class ReadingChoices(RequestBody):
    input_format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = Field(default=None, ge=1, le=10_000)
    no_header: bool = False
    literal_quotes: bool = False
    records: str | None = None
    text_column: str | None = None

    def read_options(self) -> ReadOptions:
        return ReadOptions(
            format=self.input_format,
            encoding=self.encoding,
            separator=self.separator,
            sheet=self.sheet,
            header_row=self.header_row,
            no_header=self.no_header,
            literal_quotes=self.literal_quotes,
            records=self.records,
            text_columns=[self.text_column] if self.text_column else (),
        )


class ReportChoices(RequestBody):
    by: str | None = None
    time_column: str | None = None
    time_format: str | None = None
    period: str | None = None
    rating_column: str | None = None
    low_rating: float | None = Field(default=None, allow_inf_nan=False)
    sentiment_column: str | None = None
    sentiment_range: tuple[float, float] | None = Field(default=None, strict=False)  # JSON has lists, not tuples
    follow_up: bool = False  # whether to write the complaints too, which can take much longer
    labels: list[bool | None] = Field([], max_length=SAMPLE_ROWS, fail_fast=True)  # of the sample's first rows

    def report_request(self, labels_path: str | None, follow_up_path: str | None) -> ReportRequest:
        return ReportRequest(
            ReadOptions(),
            by=[self.by] if self.by else [],
            time_column=self.time_column,
            time_format=self.time_format,
            period=self.period,
            rating_column=self.rating_column,
            low_rating=self.low_rating,
            sentiment_column=self.sentiment_column,
            sentiment_range=self.sentiment_range,
            labels_path=labels_path,
            follow_up_path=follow_up_path,
        )


class ScoringChoices(ReadingChoices, ReportChoices):
    """The report's choices serve a request for the report that brings none of its own."""

    context_column: str | None = None
    explain: bool = False
    sentiment: bool = False
    strip_quotes: bool = False
    escape_formulas: bool = True
    prefix: str | None = Field(None, max_length=100)

    def scoring_request(self) -> Request:
        return Request(
            self.read_options(),
            context_column=self.context_column,
            strip_quotes=self.strip_quotes,
            explain="flagged" if self.explain else False,
            sentiment=self.sentiment,
            prefix=self.prefix or "",
            escape_formulas=self.escape_formulas,
        )

"""The flags that name the user's files and say how to read them."""

JOB_HELP = (
    "CSV, TSV, xlsx, JSON Lines, XLIFF or TMX: a file, several (a,b), a folder, or - for standard "
    "input."
)
FILE_FLAGS = {
    "input": "A CSV, TSV, xlsx, JSON Lines, XLIFF or TMX file of segments.",
    "pre_edit": "The same file or folder from before editing, if --input lacks the MT.",
    "src": "Source text, one segment a line.",
    "mt": "Machine translations, one a line.",
    "pe": "Their post-edits, one a line.",
    "features": "Numeric features, one row a segment.",
    "labels": "Scores to learn, one a line.",
}
LAYOUT_FLAGS = {
    "src_column": "The source's column in --input, if its name is unusual; `none` for no source.",
    "mt_column": "The machine translation's column.",
    "pe_column": "The post-edit's column.",
    "label_column": "The label's column.",
    "id_column": "The segment id's column.",
    "group_column": "A column of jobs or documents, which are held out whole; `file` for XLIFF.",
    "sheet": "The worksheet to read, if several hold segments.",
    "encoding": "The code page of text files that are not Unicode, such as windows-1252.",
    "src_language": "The source's language, such as en, if the file does not give it.",
    "tgt_language": "The translation's language, such as de-CH. Chooses among those of a TMX file.",
    "target_language": "The same as --tgt_language.",
}
# Those of any command that reads a table or an export.
LAYOUT = (
    *("src_column", "mt_column", "id_column", "sheet", "encoding"),
    *("src_language", "tgt_language", "target_language"),
)
# Those of a command that reads segments to score or check, beside --input.
SCORING = ("src", "mt", *LAYOUT)

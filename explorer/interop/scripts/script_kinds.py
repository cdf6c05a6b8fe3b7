"""The template for each kind of data that has one. Menus ask this before torch has loaded."""

from explorer.data.dataset import Kind

PREDICTING = {
    Kind.PICTURES: "predict_pictures",
    Kind.TABLE: "predict_table",
    Kind.SERIES: "predict_series",
    Kind.MESSAGES: "predict_messages",
    Kind.TEXT: "predict_text",
    Kind.PAIRS: "predict_translation",
}
TRAINING = {
    Kind.PICTURES: "train_pictures",
    Kind.TABLE: "train_rows",
    Kind.SERIES: "train_rows",
    Kind.MESSAGES: "train_rows",
    Kind.TEXT: "train_text",
}

"""A minimal OMOP database, for the tests of the guides and of the example queries."""

from contextlib import closing

import psycopg2
from psycopg2.extras import execute_values

from tests.support.deployment import execute_sql

NOTE_TITLE = "Psychological evaluation"
NEWEST_CONDITION_ROW = (9999, "2025-12-01", "J45", None)


def create_omop_database(deployment):
    url = deployment.create_database()
    execute_sql(
        url,
        """
        CREATE SCHEMA cdm;
        CREATE TABLE cdm.note (
            note_id int PRIMARY KEY, person_id int, note_date date, note_title text, note_text text,
            provider_id int
        );
        CREATE TABLE cdm.person (
            person_id int, gender_concept_id int, year_of_birth int, month_of_birth int,
            day_of_birth int, provider_id int, care_site_id int
        );
        CREATE TABLE cdm.provider (
            provider_id int, care_site_id int, year_of_birth int, gender_concept_id int
        );
        CREATE TABLE cdm.care_site (care_site_id int, care_site_name text);
        CREATE TABLE cdm.condition_occurrence (
            person_id int, condition_start_date date, condition_source_value text,
            condition_status_source_value text
        )
        """,
    )
    return url


def insert_cdm_rows(url, table, rows):
    with closing(psycopg2.connect(url)) as connection, connection:
        execute_values(connection.cursor(), f"INSERT INTO cdm.{table} VALUES %s", rows)

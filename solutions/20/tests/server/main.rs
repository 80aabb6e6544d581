//! Lesson 20's server, driven as apps, browsers and learners drive it.

mod clients;
mod commands;
mod learner_files;
mod lesson_page;
mod playground;
mod stretch;
mod support;
mod wire;

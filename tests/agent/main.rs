//! The agent family, tried on model agents, on mock endpoints, and on the recorded answers of a real model.

mod command;
mod designs;
mod gallery;
mod marking;
mod mock;
mod notes;
mod recording;
mod smollm2;

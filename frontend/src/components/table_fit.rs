//! Keeps a table within its frame, so that no figure is ever cut off or scrolled out of sight.
//!
//! The style sheet shortens names first. If that is not enough, the optional columns go, and after that each row
//! becomes a few lines.

use std::cell::Cell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};

/// It works until it is dropped.
pub(super) struct Fitter {
    observer: ResizeObserver,
    _listener: Closure<dyn Fn()>,
}

impl Fitter {
    /// `widest` is the table's class where it has room.
    pub fn start(frame: &Element, widest: &'static str) -> Option<Self> {
        let table = frame.first_element_child()?;
        let layouts = [widest.to_owned(), format!("{widest} compact"), "stacked".to_owned()];
        let (fitted_width, layout) = (Cell::new(0), Cell::new(0));
        let (observed_frame, observed_table) = (frame.clone(), table.clone());
        let fit = Rc::new(move || {
            // While the frame keeps its width the table only gets narrower, so that live figures can't make it flicker.
            let width = observed_frame.client_width();
            if fitted_width.replace(width) != width && layout.replace(0) != 0 {
                observed_table.set_class_name(&layouts[0]);
            }
            while observed_frame.scroll_width() > width + 1 && layout.get() + 1 < layouts.len() {
                layout.set(layout.get() + 1);
                observed_table.set_class_name(&layouts[layout.get()]);
            }
        });
        // The browser reports it as an error if an observer resizes what it observes.
        let listener = Closure::<dyn Fn()>::new(move || {
            let fit = fit.clone();
            request_animation_frame(move || fit());
        });
        let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).ok()?;
        observer.observe(frame);
        observer.observe(&table);
        // A grid keeps its own width when its cells overflow, so one of them is watched as well.
        table.query_selector("th").ok().flatten().inspect(|heading| observer.observe(heading));
        Some(Self { observer, _listener: listener })
    }
}

impl Drop for Fitter {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

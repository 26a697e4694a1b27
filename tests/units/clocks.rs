//! `Clock` and `Timer`, at given readings.

use meshlane::units::{Clock, Timer};

const SECOND: u64 = 1_000_000_000;

#[test]
fn a_clock_starts_at_its_first_question_and_elapsed_uses_up_the_delta() {
    let mut clock = Clock::new();
    assert_eq!(clock.delta_at(5 * SECOND).value(), 0.0);
    assert_eq!(clock.delta_at(6 * SECOND).value(), 1.0);
    assert_eq!(clock.elapsed_at(8 * SECOND).value(), 3.0);
    assert_eq!(clock.delta_at(8 * SECOND).value(), 0.0);
    assert_eq!(clock.delta_at(7 * SECOND).value(), 0.0);
}

#[test]
fn a_stopped_clock_keeps_its_time_until_it_is_started_again() {
    let mut clock = Clock::without_auto_start();
    assert_eq!((clock.elapsed_at(SECOND).value(), clock.is_running()), (0.0, false));
    clock.start_at(2 * SECOND);
    clock.stop_at(5 * SECOND);
    assert_eq!([clock.delta_at(9 * SECOND), clock.elapsed_at(9 * SECOND)].map(|time| time.value()), [0.0, 3.0]);
    clock.start_at(10 * SECOND);
    assert_eq!(clock.elapsed_at(11 * SECOND).value(), 1.0);
}

#[test]
fn a_clock_does_not_drift() {
    let mut clock = Clock::new();
    let last = (0..=216_000).map(|frame| clock.elapsed_at(frame * SECOND / 60)).last();
    assert_eq!(last.unwrap().value(), 3600.0);
}

#[test]
fn a_timer_gives_one_scaled_delta_a_frame() {
    let mut timer = Timer::new_at(SECOND);
    assert_eq!(timer.delta().value(), 0.0);
    timer.update_at(3 * SECOND);
    timer.set_timescale(-0.5).unwrap();
    assert_eq!(timer.delta().value(), 2.0);
    timer.reset_at(10 * SECOND);
    assert_eq!(timer.delta().value(), 2.0);
    timer.update_at(11 * SECOND);
    assert_eq!((timer.delta().value(), timer.elapsed().value()), (-0.5, 1.5));
    assert!(timer.set_timescale(f32::NAN).is_err() && timer.timescale() == -0.5);
}

#[test]
fn a_hidden_timer_stands_still_and_does_not_jump() {
    let mut timer = Timer::new_at(0);
    timer.set_hidden_at(true, SECOND);
    timer.update_at(50 * SECOND);
    assert_eq!(timer.delta().value(), 0.0);
    timer.set_hidden_at(false, 60 * SECOND);
    timer.update_at(61 * SECOND);
    assert_eq!((timer.delta().value(), timer.elapsed().value()), (1.0, 1.0));
}

#[test]
fn both_read_the_real_counter() {
    let mut clock = Clock::new();
    let mut timer = Timer::new();
    clock.start();
    std::thread::sleep(std::time::Duration::from_millis(2));
    timer.update();
    assert!(clock.elapsed().value() >= 0.002 && timer.delta().value() >= 0.002);
}

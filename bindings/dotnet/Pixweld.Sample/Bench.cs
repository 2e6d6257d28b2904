using System.Diagnostics;

namespace Pixweld.Sample;

/// <summary>Repeats work, and gives the median of what it measures.</summary>
/// <param name="duration">Of the measuring, and of the warming up before it.</param>
/// <param name="leastRepeats">However long they take.</param>
internal sealed class Bench(TimeSpan duration, int leastRepeats)
{
    public static double Median(IEnumerable<TimeSpan> times)
    {
        TimeSpan[] sorted = [.. times.Order()];
        return sorted[sorted.Length / 2].TotalMilliseconds;
    }

    public double Milliseconds(Action work) => Median(Repeat(() =>
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start);
    }));

    public List<T> Repeat<T>(Func<T> work)
    {
        // Meanwhile the JIT optimises, and the GPU's clocks rise.
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration;) work();

        List<T> results = [];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < duration || results.Count < leastRepeats;)
            results.Add(work());
        return results;
    }
}
